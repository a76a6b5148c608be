// Thirty-two characters at a time, for parsing numbers. Highway 1.0.3 has no multiply-add of bytes, so this
// exists for AVX2 and AVX-512 only. Compiled once per target.
#if defined(LANEWISE_SIMD_DIGITS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef LANEWISE_SIMD_DIGITS_INL_H_
#undef LANEWISE_SIMD_DIGITS_INL_H_
#else
#define LANEWISE_SIMD_DIGITS_INL_H_
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

HWY_INLINE __m256i load_characters(const char* at) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(at));
}

/// A bit for each of the 32 characters that equals c.
HWY_INLINE std::uint32_t bits_equal(const char* at, char c) {
  return _mm256_movemask_epi8(_mm256_cmpeq_epi8(load_characters(at), _mm256_set1_epi8(c)));
}

HWY_INLINE std::uint32_t bits_of_digits(const char* at) {
  const __m256i shifted = _mm256_add_epi8(load_characters(at), _mm256_set1_epi8(0x80 - '0'));
  return _mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(-0x80 + 10), shifted));
}

/// The last `count` digits before `end` as four groups of eight, highest first, skipping the one character
/// before the last `fraction`. Reads the 33 characters before `end`.
HWY_INLINE std::array<std::uint32_t, 4> digit_groups(const char* end, int count, int fraction) {
  static constexpr auto window = [] {
    std::array<char, 64> bytes{};
    for (std::size_t i = 32; i < 64; ++i) bytes[i] = -1;
    return bytes;
  }();
  const __m256i joined = _mm256_blendv_epi8(load_characters(end - 33), load_characters(end - 32),
                                            load_characters(window.data() + fraction));
  const __m256i digits = _mm256_and_si256(_mm256_sub_epi8(joined, _mm256_set1_epi8('0')),
                                          load_characters(window.data() + count));
  const __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
  const __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
  const __m128i packed = _mm_packus_epi32(_mm256_castsi256_si128(fours), _mm256_extracti128_si256(fours, 1));
  std::array<std::uint32_t, 4> groups;
  _mm_storeu_si128(reinterpret_cast<__m128i*>(groups.data()),
                   _mm_madd_epi16(packed, _mm_set1_epi32(1 << 16 | 10000)));
  return groups;
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
