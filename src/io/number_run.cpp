// One vector or word holds a whole cell, so a number takes no branch for each digit. Instruction issue binds
// it: about 35 for a count, 65 for a short decimal and 110 for a long one.
#include "io/number_run.hpp"

#include <bit>
#include <cmath>

#include "io/records.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/number_run.cpp"
#include <hwy/foreach_target.h>

#include "simd/digits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

constexpr double powers_of_ten[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9, 1e10,
                                    1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20};

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
/// digits / 10^decimals, correctly rounded. The remainder is exact, and a quotient that is not a tie lies
/// at least 5^-20 half-units from one, far more than the error of the correction.
HWY_INLINE double scaled_down(std::int64_t digits, int decimals) {
  const auto high = static_cast<double>(digits);
  const auto low = static_cast<double>(digits - static_cast<std::int64_t>(high));
  const double quotient = high / powers_of_ten[decimals];
  return quotient + (std::fma(-quotient, powers_of_ten[decimals], high) + low) / powers_of_ten[decimals];
}

/// Returns the cell's length, or 0 if it is not a plain decimal number.
HWY_INLINE int take_long(const char* at, char delimiter, char decimal, double& value) {
  const std::uint32_t ends = bits_equal(at, delimiter) | bits_equal(at, '\n') | bits_equal(at, '\r');
  if (ends == 0) return 0;
  const int length = std::countr_zero(ends);
  const std::uint32_t cell = (1U << length) - 1, negative = *at == '-' ? 1 : 0;
  const std::uint32_t digits = bits_of_digits(at) & cell, point = bits_equal(at, decimal) & cell;
  if ((digits | (point & -point) | negative) != cell || digits == 0) return 0;
  const int count = std::popcount(digits), decimals = std::popcount(digits & -point);
  if (point == 0 && negative == 0 && ((*at == '0' && length > 1) || length > 15)) return 0;
  const auto groups = digit_groups(at + length, count, point == 0 ? count : decimals);
  const std::int64_t low = groups[2] * std::int64_t{100'000'000} + groups[3];
  if (count <= 15) {
    value = static_cast<double>(low) / powers_of_ten[decimals];
  } else if (groups[0] == 0 && groups[1] < 900 && decimals < std::ssize(powers_of_ten)) {
    value = scaled_down(groups[1] * std::int64_t{10'000'000'000'000'000} + low, decimals);
  } else {
    return 0;
  }
  value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | std::uint64_t{negative} << 63);
  return length;
}
#else
HWY_INLINE int take_long(const char*, char, char, double&) { return 0; }
#endif

struct Digits {
  int length;
  std::int64_t value;
};

/// The digits at `at`, up to seven, from one 64-bit word.
HWY_INLINE Digits leading_digits(const char* at) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::uint64_t word = 0;
  hwy::CopyBytes<8>(at, &word);
  word ^= ones * '0';
  const int length = std::countr_zero((((word + ones * 0x76) | word) & ones * 0x80) | ones << 63) / 8;
  word = word << 8 << (56 - 8 * length);
  word = (word * (10 << 8 | 1)) >> 8 & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1)) >> 16 & 0x0000FFFF0000FFFF;
  return {length, static_cast<std::int64_t>((word * (10'000ULL << 32 | 1)) >> 32)};
}

/// Like `take_long`, for up to seven digits on each side of the mark. They and the power of ten are exact,
/// so one division rounds correctly (Clinger, 1990).
HWY_INLINE int take_short(const char* at, char delimiter, char decimal, double& value) {
  static constexpr std::int64_t scales[] = {1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000};
  static constexpr std::int64_t least[] = {1, 0, 10, 100, 1000, 10'000, 100'000, 1'000'000};
  static constexpr double signs[] = {1, -1};
  const int negative = *at == '-' ? 1 : 0;
  const Digits whole = leading_digits(at + negative);
  // No digits, or a leading zero.
  if (std::endian::native != std::endian::little || whole.value < least[whole.length]) return 0;
  int length = negative + whole.length;
  if (at[length] == delimiter || is_line_end(at[length])) {
    value = static_cast<double>(whole.value) * signs[negative];
    return length;
  }
  if (at[length] != decimal) return 0;
  const Digits fraction = leading_digits(at + length + 1);
  length += 1 + fraction.length;
  if (at[length] != delimiter && !is_line_end(at[length])) return 0;
  value = static_cast<double>(whole.value * scales[fraction.length] + fraction.value) /
          (powers_of_ten[fraction.length] * signs[negative]);
  return length;
}

/// Goes on from `at` while `Take` succeeds. Returns false if it failed, with `at` on that cell.
template <auto Take>
HWY_INLINE bool take_cells(const char*& at, const char* last_start, char delimiter, char decimal,
                           std::size_t wanted, double* out, NumberRun& run) {
  for (; at <= last_start; at = run.stop + 1) {
    double value = 0;
    const int length = Take(at, delimiter, decimal, value);
    if (length == 0) return false;
    out[run.count++] = value;
    run.stop = at + length;
    if (run.count == wanted || *run.stop != delimiter) break;
  }
  return true;
}

NumberRun parse_number_run(std::string_view text, const char* at, char delimiter, char decimal,
                           std::size_t wanted, double* out) {
  // Vectors reach 33 bytes back and 32 ahead.
  NumberRun run;
  if (at - text.data() < 33) return run;
  const char* const last_start = text.data() + text.size() - 32;
  // Long numbers come in company, so after one the short way is not tried again.
  if (!take_cells<take_short>(at, last_start, delimiter, decimal, wanted, out, run)) {
    take_cells<take_long>(at, last_start, delimiter, decimal, wanted, out, run);
  }
  return run;
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(parse_number_run);

NumberRunParser number_run_parser() {
  // The first call through Highway's table makes its choice of target.
  constexpr std::string_view nothing = "";
  HWY_DYNAMIC_DISPATCH(parse_number_run)(nothing, nothing.data(), ',', '.', 1, nullptr);
  return &HWY_DYNAMIC_DISPATCH(parse_number_run);
}

}  // namespace lanewise
#endif
