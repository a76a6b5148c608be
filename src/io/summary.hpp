// Looking into a table: its columns' ranges, and a cell as text.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/executor.hpp"
#include "base/ranks.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

struct ColumnSummary {
  std::size_t missing = 0;
  std::size_t infinite = 0;
  /// Over the finite cells of a number column; min > max if there are none.
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  double mean = 0;
};

/// Without the letters of text.
std::size_t stored_bytes(const Column& column);

std::vector<ColumnSummary> summarize(const Table& table, const Executor& executor);
/// Of the columns that are one array, each rank reads only its share.
std::vector<ColumnSummary> summarize(const Table& table, Ranks& ranks, const Executor& executor);

/// Names the first infinite cell of a column that has one.
[[noreturn]] void refuse_infinities(const Table& table, const Column& column);

/// Empty for a missing cell. Numbers take the fewest digits that give them back.
std::string cell_text(const Column& column, std::size_t row);

}  // namespace lanewise
