// Twelve chains cover a multiply-add's latency on two ports, and leave room for the constants in 16
// registers.
#include "probe/kernels.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "probe/kernels.cpp"
#include <hwy/foreach_target.h>
//
#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::probe::HWY_NAMESPACE {
using namespace lanewise::HWY_NAMESPACE;

template <class T, std::size_t Lanes>
double run_chains(int factor, int addend) {
  const hn::CappedTag<T, Lanes> d;
  const auto a = hn::Set(d, factor), b = hn::Set(d, addend);
  hn::Vec<decltype(d)> x[chain_count];
#pragma GCC unroll 12
  for (std::size_t c = 0; c < chain_count; ++c) x[c] = hn::Set(d, c);
  for (std::size_t step = 0; step < chain_length; ++step) {
#pragma GCC unroll 12
    for (std::size_t c = 0; c < chain_count; ++c) x[c] = hn::MulAdd(x[c], a, b);
  }
#pragma GCC unroll 12
  for (std::size_t c = 1; c < chain_count; ++c) x[0] = hn::Add(x[0], x[c]);
  return lane_sum(d, x[0]);
}

/// With the compiler's own vectors: given intrinsics, GCC keeps each chain under two types, and spills them.
template <class T, std::size_t Lanes>
double run_integer_chains(int factor, int addend) {
  using V [[gnu::vector_size(std::max<std::size_t>(16, Lanes * sizeof(T)))]] = T;
  const V a = V{} + static_cast<T>(factor), b = V{} + static_cast<T>(addend);
  V x[chain_count];
#pragma GCC unroll 12
  for (std::size_t c = 0; c < chain_count; ++c) x[c] = V{} + static_cast<T>(c);
  for (std::size_t step = 0; step < chain_length; ++step) {
#pragma GCC unroll 12
    for (V& own : x) {
      own = sizeof(T) == 2 ? own + b : own * a + b;
      if constexpr (sizeof(T) == 2) own = own > a ? own : a;
    }
  }
  int sum = 0;
#pragma GCC unroll 12
  for (const V own : x)
    for (std::size_t lane = 0; lane < Lanes; ++lane) sum += own[lane];
  return sum;
}

template <class T, std::size_t Lanes>
ChainKernel chain_of(std::string_view type) {
  if constexpr (std::is_integral_v<T>)
    return {type, Lanes, run_integer_chains<T, Lanes>};
  else
    return {type, Lanes, run_chains<T, Lanes>};
}

template <class T>
void add_widths(std::string_view type, std::vector<ChainKernel>& all) {
  constexpr std::size_t most = hn::MaxLanes(hn::CappedTag<T, 64 / sizeof(T)>());
  all.push_back(chain_of<T, 1>(type));
  if (most > 16 / sizeof(T)) all.push_back(chain_of<T, 16 / sizeof(T)>(type));
  if (most > 32 / sizeof(T)) all.push_back(chain_of<T, 32 / sizeof(T)>(type));
  all.push_back(chain_of<T, most>(type));
}

std::vector<ChainKernel> list_chains() {
  std::vector<ChainKernel> all;
  add_widths<float>("float32", all), add_widths<double>("float64", all),
      add_widths<std::int32_t>("int32", all), add_widths<std::int16_t>("int16", all);
  return all;
}

template <bool Computes>
HWY_INLINE double add_up(std::span<const float> values, std::size_t steps, float factor, float addend) {
  const Floats d;
  const Vector a = hn::Set(d, factor), b = hn::Set(d, addend);
  constexpr std::size_t held = 8, piece = 1 << 14;
  double total = 0;
  for (std::size_t first = 0; first < values.size(); first += piece) {
    Vector sums[4] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)}, x[held];
    Vector more[4] = {sums[0], sums[0], sums[0], sums[0]};
    for (std::size_t at = first; at < std::min(first + piece, values.size()); at += held * lanes) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < held; ++i) x[i] = hn::Load(d, &values[at + i * lanes]);
      for (std::size_t step = 0; Computes && step < steps; ++step) {
#pragma GCC unroll 8
        for (Vector& own : x) own = hn::MulAdd(own, a, b);
      }
#pragma GCC unroll 4
      for (std::size_t i = 0; i < 4; ++i) {
        Vector& other = Computes ? sums[i] : more[i];
        sums[i] = hn::Add(sums[i], x[i]), other = hn::Add(other, x[4 + i]);
      }
    }
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) total += lane_sum(d, hn::Add(sums[i], more[i]));
  }
  return total;
}

double add_up_plainly(std::span<const float> values) { return add_up<false>(values, 0, 0, 0); }
double add_up_late(std::span<const float> values, std::size_t steps, float factor, float addend) {
  return add_up<true>(values, steps, factor, addend);
}

void combine(const float* a, const float* b, float factor, std::span<float> to) {
  const Floats d;
  const Vector k = hn::Set(d, factor);
#pragma GCC unroll 4
  for (std::size_t at = 0; at < to.size(); at += lanes)
    hn::Store(b != nullptr ? hn::MulAdd(k, hn::Load(d, b + at), hn::Load(d, a + at))
                           : hn::Mul(k, hn::Load(d, a + at)),
              d, &to[at]);
}

}  // namespace lanewise::probe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::probe {
HWY_EXPORT(list_chains);
HWY_EXPORT(add_up_plainly);
HWY_EXPORT(add_up_late);
HWY_EXPORT(combine);

std::vector<ChainKernel> chain_kernels() { return HWY_DYNAMIC_DISPATCH(list_chains)(); }
double add_up_values(std::span<const float> values) { return HWY_DYNAMIC_DISPATCH(add_up_plainly)(values); }
void combine_values(const float* a, const float* b, float factor, std::span<float> to) {
  HWY_DYNAMIC_DISPATCH(combine)(a, b, factor, to);
}
double add_up_after(std::span<const float> values, std::size_t steps, float factor, float addend) {
  return HWY_DYNAMIC_DISPATCH(add_up_late)(values, steps, factor, addend);
}

}  // namespace lanewise::probe
#endif
