// A query as the kernels see it: the score of each of its positions against any letter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lanewise::align {

/// A letter's place in the alphabet, from 0 for A.
using Code = std::uint8_t;
constexpr std::size_t letter_count = 26;
/// Scores 0, so it can lengthen a subject without raising its score.
constexpr Code padding_code = 31;

constexpr Code code_of(char capital) { return static_cast<Code>(capital - 'A'); }

/// By code.
using ScoreRow = std::array<std::int8_t, 32>;

/// A gap of k letters costs open + k x extend.
struct GapCosts {
  std::int32_t open = 0, extend = 0;
};

struct Profile {
  /// Positions with the same scores may share a row.
  std::vector<ScoreRow> rows;
  std::vector<std::uint32_t> row_of;
  GapCosts gaps;
  /// No score lies outside these, and 0 lies between them.
  std::int32_t lowest = 0, highest = 0;

  std::size_t size() const { return row_of.size(); }
  std::int32_t score(std::size_t position, Code letter) const { return rows[row_of[position]][letter]; }
};

}  // namespace lanewise::align
