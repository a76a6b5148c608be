// Reading from a MatrixView, whatever its element type.
#pragma once

#include <cstddef>
#include <variant>

#include "lanewise/matrix.hpp"

namespace lanewise {

/// For single cells; loops should use `read_row` or `read_column`.
inline double value_at(const MatrixView& view, std::size_t row, std::size_t column = 0) {
  const std::size_t index = row * view.row_stride + column * view.column_stride;
  return std::visit([&](const auto* data) { return static_cast<double>(data[index]); }, view.data);
}

inline double entry_at(const SparseView& view, std::size_t entry) {
  return std::visit([&](const auto* values) { return static_cast<double>(values[entry]); }, view.values);
}

double value_at(const SparseView& view, std::size_t row, std::size_t column);

void read_row(const MatrixView& view, std::size_t row, double* out);
void read_row(const SparseView& view, std::size_t row, double* out);
void read_column(const MatrixView& view, std::size_t column, std::size_t begin, std::size_t end, double* out);

/// The size of the caller's numbers, a row.
std::size_t row_bytes(const MatrixView& view);

/// Of the cells that are stored.
std::size_t stored_cells(const DataView& data);
std::size_t stored_bytes(const DataView& data);

/// So many rows from `first` on.
MatrixView rows_of(const MatrixView& view, std::size_t first, std::size_t count);
DataView rows_of(const DataView& data, std::size_t first, std::size_t count);

/// One column as a view of its own.
MatrixView column_of(const MatrixView& view, std::size_t column);

}  // namespace lanewise
