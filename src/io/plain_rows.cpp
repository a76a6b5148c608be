// Sixty-four bytes become one bit each for delimiters, line ends and quotes (Langdale and Lemire, 2019).
// Writing out the set bits binds it.
#include "io/plain_rows.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "io/decimals.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/plain_rows.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

HWY_INLINE std::uint64_t bits_equal(const char* at, char one, char other) {
  const hn::CappedTag<std::uint8_t, 64> d;
  std::uint64_t all = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 64; i += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(at) + i);
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Or(hn::Eq(bytes, hn::Set(d, one)), hn::Eq(bytes, hn::Set(d, other))),
                      reinterpret_cast<std::uint8_t*>(&bits));
    all |= bits << i;
  }
  return all;
}

/// Tells, for each bit, whether the one before it was set, across words.
struct Previous {
  std::uint64_t carry;
  HWY_INLINE std::uint64_t of(std::uint64_t bits) { return bits << 1 | std::exchange(carry, bits >> 63); }
};

std::size_t count_kernel(const char* text, std::size_t size) {
  Previous line_end{1};
  std::size_t lines = 0, at = 0;
  for (; at + 64 <= size; at += 64) {
    const std::uint64_t ends = bits_equal(text + at, '\n', '\r');
    lines += std::popcount(line_end.of(ends) & ~ends);
  }
  for (; at < size; ++at) lines += (at == 0 || is_line_end(text[at - 1])) && !is_line_end(text[at]) ? 1 : 0;
  return lines;
}

/// Lists the cells' ends up to the first irregular byte. Returns how many there are, how many end a line, and
/// whether any quote is doubled.
std::tuple<std::size_t, std::size_t, bool> ends_kernel(const char* text, std::size_t size, char delimiter,
                                                       std::uint32_t* out) {
  Previous boundary{1}, line_end{1}, closing{0};
  std::uint64_t in_quotes = 0, doubled = 0, any_quotes = 0;
  std::size_t cells = 0, lines = 0;
  int most_ends = 0;
  for (std::uint32_t at = 0; at < size; at += 64) {
    // The next batch comes from memory while this one's cells are read.
    __builtin_prefetch(text + at + size, 0, 2);
    const std::uint64_t quotes = bits_equal(text + at, '"', '"');
    std::uint64_t quoted = quotes;
    any_quotes |= quotes;
    if (any_quotes != 0) {
      for (int shift = 1; shift < 64; shift *= 2) quoted ^= quoted << shift;
    }
    quoted ^= in_quotes;
    in_quotes = 0 - (quoted >> 63);
    const std::uint64_t breaks = bits_equal(text + at, '\n', '\r') & ~quoted;
    const std::uint64_t boundaries = (bits_equal(text + at, delimiter, delimiter) & ~quoted) | breaks;
    const std::uint64_t starts = boundary.of(boundaries);
    std::uint64_t ends = boundaries & ~(breaks & line_end.of(breaks));

    const std::uint64_t opening = quotes & quoted, after_closing = closing.of(quotes & ~quoted);
    doubled |= opening & after_closing;
    std::uint64_t irregular = (opening & ~starts & ~after_closing) | (after_closing & ~boundaries & ~opening);
    if (delimiter == ' ') irregular |= (ends & starts) | bits_equal(text + at, '\t', '\t');
    if (size - at < 64) irregular |= std::uint64_t{1} << (size - at);
    ends &= (irregular - 1) & ~irregular;
    lines += std::popcount(ends & breaks);
    std::uint32_t* next = out + cells;
    cells += std::popcount(ends);
    // As many as any word so far had, used or not, so that the loop's length seldom varies.
    most_ends = std::max(most_ends, std::popcount(ends));
    for (int written = 0; written < most_ends; written += 4) {
      // Without the top bit, GCC branches on whether any bit is left.
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i, ends &= ends - 1) *next++ = at + __builtin_ctzll(ends | 1ULL << 63);
    }
    if (irregular != 0) break;
  }
  return {cells, lines, doubled != 0};
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(count_kernel);
HWY_EXPORT(ends_kernel);

std::size_t count_lines(std::string_view text, std::size_t begin, std::size_t end) {
  return HWY_DYNAMIC_DISPATCH(count_kernel)(text.data() + begin, end - begin);
}

std::size_t PlainRows::index(std::string_view text, std::size_t offset, std::size_t limit) {
  if (offset < decimal_lookback || offset + 64 >= text.size()) return 0;
  const std::size_t size = std::min(limit + 1, text.size() - 64) - offset;
  base_ = text.data() + offset;
  ends_.resize(size + 64);
  const auto [cells, lines, doubled] =
      HWY_DYNAMIC_DISPATCH(ends_kernel)(base_, size, delimiter_, ends_.data());
  if (lines == 0) return 0;
  has_doubled_quotes_ = doubled;
  for (stride_ = 1; !is_line_end(base_[ends_[stride_ - 1]]);) ++stride_;
  if (stride_ < width_ || lines * stride_ > cells) return 0;

  begins_.resize(lines * stride_);
  begins_[0] = 0;
  std::transform(ends(0), ends(lines) - 1, begins_.begin() + 1, [](std::uint32_t end) { return end + 1; });
  // With as many line ends as rows, and one after each row, none is inside a row.
  for (std::size_t row = 0; row < lines; ++row) {
    const std::uint32_t end = ends(row)[stride_ - 1];
    if (!is_line_end(base_[end]) || end - ends(row)[width_ - 1] != stride_ - width_) return 0;
    std::uint32_t& begin = begins_[row * stride_];
    while (is_line_end(base_[begin])) ++begin;
    const auto is_filling = [&](char c) { return c != delimiter_ && c != '"' && !is_blank(c); };
    if (std::none_of(base_ + begin, base_ + end, is_filling)) return 0;
  }
  return lines;
}

}  // namespace lanewise
#endif
