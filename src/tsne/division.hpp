// Which of a map's distinct rows this rank lays out.
#pragma once

#include "base/route.hpp"
#include "blocks/duplicates.hpp"
#include "tsne/update.hpp"

namespace lanewise {

struct Division {
  /// For a process by itself.
  explicit Division(std::size_t rows) : share(rows) {}
  /// Of the rows that have come by this route.
  Division(const DistinctRows& distinct, const Route& route);

  Ranks& ranks() const { return *share.ranks; }

  /// These three take and give rows as one process would number them. `place_of` leads to a row of `own`.
  Matrix<float> take_anywhere(const Matrix<float>& own, std::span<const std::uint32_t> place_of,
                              std::span<const std::uint32_t> rows) const;
  /// Only the first rank gets it.
  Motion whole_of(Motion own) const;
  std::uint32_t number_of(std::uint32_t row) const { return numbers.empty() ? row : numbers[row]; }

  Share share;
  /// On several ranks: each row's place among all distinct rows, ascending, and its place in the table.
  std::vector<std::uint32_t> numbers, table_rows;
};

}  // namespace lanewise
