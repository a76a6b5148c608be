// Reading a number column, whether it lists every row or only those that are not 0.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "lanewise/table.hpp"

namespace lanewise {

inline const char* type_name(const Column& column) {
  return std::array{"number", "category", "text", "date"}[static_cast<std::size_t>(column.type)];
}

/// For single cells; loops should use `read_numbers`.
double number_at(const Column& column, std::size_t row);

void read_numbers(const Column& column, std::size_t begin, std::size_t end, double* out);
void read_numbers(const Column& column, std::span<const std::uint32_t> rows, double* out);

/// Calls `visit(row, value)`, rows ascending, for each cell that is not 0.
void for_each_nonzero(const Column& column, const auto& visit) {
  const std::uint32_t* listed = column.listed_rows ? column.listed_rows->data() : nullptr;
  std::visit(
      [&](const auto* data) {
        for (std::size_t i = 0; i < column.numbers.rows; ++i) {
          const auto value = static_cast<double>(data[i * column.numbers.row_stride]);
          if (value != 0) visit(listed != nullptr ? listed[i] : i, value);
        }
      },
      column.numbers.data);
}

}  // namespace lanewise
