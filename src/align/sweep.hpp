// The Smith-Waterman table of one pair, a column for each subject letter, with only some columns kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "align/profile.hpp"
#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace lanewise::align {

/// Counted from 1.
struct BestCell {
  std::int32_t score = 0;
  std::size_t row = 0, column = 0;
};

/// Where a column keeps its values, for a query of some length.
struct ColumnLayout {
  static constexpr std::size_t widest_vector = 16;

  explicit ColumnLayout(std::size_t rows) : padded_rows(round_up(rows, widest_vector)) {}

  /// The best alignment that ends in a row, from row 0, whose score is 0.
  static constexpr std::size_t cell(std::size_t row) { return widest_vector - 1 + row; }
  /// The best that ends there in a gap of the query.
  std::size_t gap(std::size_t row) const { return cell(row) + padded_rows; }
  std::size_t size() const { return widest_vector + 2 * padded_rows; }

  std::size_t padded_rows;
};

/// `columns[0]` holds the column before `letters`; the following ones go round through its rows, and only
/// their first `height` rows are made. `scores[code]` has each row's score. Of equal cells the best is the
/// earliest.
BestCell sweep_columns(const Matrix<std::int32_t>& scores, GapCosts gaps, std::span<const Code> letters,
                       std::size_t height, Matrix<std::int32_t>& columns, const Executor& executor);

}  // namespace lanewise::align
