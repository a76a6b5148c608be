// The few vector operations that Highway 1.0.3 lacks or does slowly. Compiled once per target.
#if defined(LANEWISE_SIMD_OPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef LANEWISE_SIMD_OPS_INL_H_
#undef LANEWISE_SIMD_OPS_INL_H_
#else
#define LANEWISE_SIMD_OPS_INL_H_
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstddef>
#include <cstdint>

#include "simd/pack_table.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Data is laid out in groups of 4, 8 or 16 floats, whatever the target; narrower vectors loop over a group.
using Floats = hn::CappedTag<float, 16>;
using Floats8 = hn::CappedTag<float, 8>;
using Floats4 = hn::FixedTag<float, 4>;
using Vector = hn::Vec<Floats>;
using Vector8 = hn::Vec<Floats8>;
using Vector4 = hn::Vec<Floats4>;
constexpr std::size_t lanes = hn::MaxLanes(Floats());
constexpr std::size_t lanes8 = hn::MaxLanes(Floats8());

template <class D>
HWY_INLINE hn::TFromD<D> lane_sum(D d, hn::Vec<D> v) {
  return hn::GetLane(hn::SumOfLanes(d, v));
}

template <class D>
HWY_INLINE hn::TFromD<D> lane_min(D d, hn::Vec<D> v) {
  return hn::GetLane(hn::MinOfLanes(d, v));
}

template <class D>
HWY_INLINE hn::TFromD<D> lane_max(D d, hn::Vec<D> v) {
  return hn::GetLane(hn::MaxOfLanes(d, v));
}

using Ints = hn::RebindToSigned<Floats>;
using Shorts = hn::Repartition<std::int16_t, Floats>;
using IntVector = hn::Vec<Ints>;

/// Adds the products of all 16-bit lanes, two to each 32-bit lane.
HWY_INLINE IntVector add_products(hn::Vec<Shorts> a, hn::Vec<Shorts> b, IntVector sum) {
  IntVector odd = hn::Zero(Ints());
  const IntVector even = hn::ReorderWidenMulAccumulate(Ints(), a, b, sum, odd);
  return hn::Add(even, odd);
}

/// The sum of each of four vectors' lanes.
HWY_INLINE void store_four_sums(const IntVector* v, std::int32_t* out) {
#if HWY_TARGET == HWY_AVX2
  const __m256i halves =
      _mm256_hadd_epi32(_mm256_hadd_epi32(v[0].raw, v[1].raw), _mm256_hadd_epi32(v[2].raw, v[3].raw));
  _mm_storeu_si128(reinterpret_cast<__m128i*>(out),
                   _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
#elif HWY_TARGET == HWY_AVX3
  const auto fold = [](IntVector a, IntVector b) HWY_ATTR {
    return hn::Add(hn::InterleaveLower(Ints(), a, b), hn::InterleaveUpper(Ints(), a, b));
  };
  const IntVector blocks = fold(fold(v[0], v[2]), fold(v[1], v[3]));
  const auto halves = hn::Add(hn::LowerHalf(blocks), hn::UpperHalf(hn::Half<Ints>(), blocks));
  const hn::FixedTag<std::int32_t, 4> four;
  hn::StoreU(hn::Add(hn::LowerHalf(halves), hn::UpperHalf(four, halves)), four, out);
#else
  for (std::size_t i = 0; i < 4; ++i) out[i] = lane_sum(Ints(), v[i]);
#endif
}

/// The upper half of each 32-bit lane's 64-bit product.
template <class D>
HWY_INLINE hn::Vec<D> multiply_high(D d, hn::Vec<D> a, hn::Vec<D> b) {
  const hn::RepartitionToWide<D> wide;
  const auto lowered = [&](auto v)
                           HWY_ATTR { return hn::BitCast(d, hn::ShiftRight<32>(hn::BitCast(wide, v))); };
  return hn::OddEven(hn::BitCast(d, hn::MulEven(lowered(a), lowered(b))), lowered(hn::MulEven(a, b)));
}

/// One instruction, whether masks are vectors or have registers of their own.
template <class D>
HWY_INLINE hn::Vec<D> decrement_if(D d, hn::Mask<D> mask, hn::Vec<D> v) {
#if HWY_TARGET == HWY_AVX3
  return hn::IfThenElse(mask, hn::Sub(v, hn::Set(d, 1)), v);
#else
  return hn::Add(v, hn::VecFromMask(d, mask));
#endif
}

/// Intel's cores take a maximum of 512 bits on one port only, and compare on the other.
HWY_INLINE bool maxima_crowd_one_port() {
#if HWY_TARGET == HWY_AVX3
  return __builtin_cpu_is("intel");
#else
  return false;
#endif
}

/// Bit i is set if lane i is.
template <class D>
HWY_INLINE std::uint64_t mask_bits(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// Stores the chosen lanes side by side, and returns how many. It may write a whole vector.
HWY_INLINE std::size_t store_chosen_ids(hn::Mask<Floats> chosen, IntVector ids, std::uint32_t* out) {
  const hn::RebindToUnsigned<Floats> du;
#if HWY_TARGET == HWY_AVX2
  // Highway's own version copies its table to the stack on every call.
  const auto bits = static_cast<unsigned>(_mm256_movemask_ps(chosen.raw));
  const auto order =
      hn::PromoteTo(du, hn::LoadU(hn::Rebind<std::uint8_t, Floats>(), pack_table[bits].data()));
  hn::StoreU(hn::TableLookupLanes(hn::BitCast(du, ids), hn::IndicesFromVec(du, order)), du, out);
  return static_cast<std::size_t>(std::popcount(bits));
#else
  // Compressing straight into memory takes a hundred cycles on AMD's Zen 4.
  hn::StoreU(hn::Compress(hn::BitCast(du, ids), hn::RebindMask(du, chosen)), du, out);
  return hn::CountTrue(Floats(), chosen);
#endif
}

/// The same for `keys` and `ids[0..lanes)`.
HWY_INLINE std::size_t store_chosen(hn::Mask<Floats> chosen, Vector keys, const std::uint32_t* ids,
                                    float* keys_out, std::uint32_t* ids_out) {
  const IntVector id_vector = hn::LoadU(Ints(), reinterpret_cast<const std::int32_t*>(ids));
  store_chosen_ids(chosen, hn::BitCast(Ints(), keys), reinterpret_cast<std::uint32_t*>(keys_out));
  return store_chosen_ids(chosen, id_vector, ids_out);
}

/// Gathers `lanes8` interleaved (x, y) pairs. One 64-bit load a pair beats two gather instructions.
HWY_INLINE void gather_pairs(const float* pairs, const std::uint16_t* index, Vector8& x, Vector8& y) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  const auto* packed = reinterpret_cast<const double*>(pairs);
  const __m256 a = _mm256_castpd_ps(_mm256_blend_pd(
      _mm256_blend_pd(_mm256_broadcast_sd(packed + index[0]), _mm256_broadcast_sd(packed + index[1]), 2),
      _mm256_blend_pd(_mm256_broadcast_sd(packed + index[4]), _mm256_broadcast_sd(packed + index[5]), 8),
      12));
  const __m256 b = _mm256_castpd_ps(_mm256_blend_pd(
      _mm256_blend_pd(_mm256_broadcast_sd(packed + index[2]), _mm256_broadcast_sd(packed + index[3]), 2),
      _mm256_blend_pd(_mm256_broadcast_sd(packed + index[6]), _mm256_broadcast_sd(packed + index[7]), 8),
      12));
  x.raw = _mm256_shuffle_ps(a, b, 0x88);
  y.raw = _mm256_shuffle_ps(a, b, 0xDD);
#else
  float near[2 * lanes8];
  for (std::size_t i = 0; i < lanes8; ++i) hwy::CopyBytes<8>(pairs + 2 * index[i], near + 2 * i);
  hn::LoadInterleaved2(Floats8(), near, x, y);
#endif
}

/// Transposes an 8 x 8 block.
HWY_INLINE void transpose8(const float* in, std::size_t in_stride, float* out, std::size_t out_stride) {
  const Floats4 d;
  for (std::size_t row = 0; row < 8; row += 4) {
    for (std::size_t column = 0; column < 8; column += 4) {
      const float* from = in + row * in_stride + column;
      float* to = out + column * out_stride + row;
      const Vector4 r0 = hn::LoadU(d, from), r1 = hn::LoadU(d, from + in_stride);
      const Vector4 r2 = hn::LoadU(d, from + 2 * in_stride), r3 = hn::LoadU(d, from + 3 * in_stride);
      const Vector4 low02 = hn::InterleaveLower(d, r0, r2), high02 = hn::InterleaveUpper(d, r0, r2);
      const Vector4 low13 = hn::InterleaveLower(d, r1, r3), high13 = hn::InterleaveUpper(d, r1, r3);
      hn::StoreU(hn::InterleaveLower(d, low02, low13), d, to);
      hn::StoreU(hn::InterleaveUpper(d, low02, low13), d, to + out_stride);
      hn::StoreU(hn::InterleaveLower(d, high02, high13), d, to + 2 * out_stride);
      hn::StoreU(hn::InterleaveUpper(d, high02, high13), d, to + 3 * out_stride);
    }
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
