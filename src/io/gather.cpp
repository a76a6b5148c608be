#include "io/gather.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/summary.hpp"

namespace lanewise {

void require_numbers(const Table& table, const Column& column) {
  for (std::size_t row = 0; row < table.rows && column.type != ColumnType::number; ++row) {
    const std::string text = cell_text(column, row);
    if (text.empty() || (!is_code(text) && (parse_number(text, '.') || parse_number(text, ',')))) continue;
    throw InputError(fmt::format("{}: data row {} of column '{}' has '{}'; it needs a number", table.source,
                                 row + 1, excerpt(column.name), excerpt(text)));
  }
}

Matrix<double> gather_numbers(const Table& table, const std::vector<std::size_t>& columns) {
  Matrix<double> numbers(table.rows, columns.size());
  for (const std::size_t c : columns) require_numbers(table, table.columns[c]);
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Column& column = table.columns[columns[i]];
      numbers[row][i] = column.type == ColumnType::number ? number_at(column, row) : NAN;
      if (std::isfinite(numbers[row][i])) continue;
      throw InputError(fmt::format("{}: data row {} of column '{}' is {}; it needs a number", table.source,
                                   row + 1, excerpt(column.name),
                                   std::isnan(numbers[row][i]) ? "missing" : "infinite"));
    }
  }
  return numbers;
}

}  // namespace lanewise
