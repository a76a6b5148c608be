// Looking into a table: its columns' ranges, a column by name, a cell as text.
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
/// Of a table that is one array, each rank reads only its share.
std::vector<ColumnSummary> summarize(const Table& table, Ranks& ranks, const Executor& executor);

/// Names the first infinite cell of a column that has one.
[[noreturn]] void refuse_infinities(const Table& table, const Column& column);

/// Case matters only where it tells two columns apart. `option` names the asker in the error.
std::size_t find_column(const Table& table, std::string_view name, std::string_view option);

/// Such as "'a', 'b' and 7 more".
std::string list_columns(const Table& table, const std::vector<std::size_t>& columns);

/// "id", "Customer ID", "user_id", "PassengerId", "Invoice No.", "zip code", "index" and their like.
bool is_named_like_id(std::string_view name);

/// Empty for a missing cell. Numbers take the fewest digits that give them back.
std::string cell_text(const Column& column, std::size_t row);

}  // namespace lanewise
