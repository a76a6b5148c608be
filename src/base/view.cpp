#include "base/view.hpp"

#include <algorithm>

namespace lanewise {
namespace {

void read_strided(const MatrixView& view, std::size_t first, std::size_t stride, std::size_t count,
                  double* out) {
  std::visit(
      [=](const auto* data) {
        for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<double>(data[first + i * stride]);
      },
      view.data);
}

}  // namespace

void read_row(const MatrixView& view, std::size_t row, double* out) {
  read_strided(view, row * view.row_stride, view.column_stride, view.columns, out);
}

void read_row(const SparseView& view, std::size_t row, double* out) {
  std::fill_n(out, view.columns, 0.0);
  for (auto entry = view.starts[row]; entry < view.starts[row + 1]; ++entry)
    out[view.entry_columns[entry]] = entry_at(view, entry);
}

double value_at(const SparseView& view, std::size_t row, std::size_t column) {
  const std::int32_t* end = view.entry_columns + view.starts[row + 1];
  const auto wanted = static_cast<std::int32_t>(column);
  const std::int32_t* found = std::lower_bound(view.entry_columns + view.starts[row], end, wanted);
  return found != end && *found == wanted ? entry_at(view, found - view.entry_columns) : 0;
}

std::size_t row_bytes(const MatrixView& view) {
  return view.columns * std::visit([](const auto* data) { return sizeof(*data); }, view.data);
}

std::size_t stored_cells(const DataView& data) {
  const SparseView* sparse = data.sparse();
  return sparse != nullptr ? sparse->starts[sparse->rows] - sparse->starts[0] : data.rows() * data.columns();
}

std::size_t stored_bytes(const DataView& data) {
  if (data.dense() != nullptr) return data.rows() * row_bytes(*data.dense());
  return stored_cells(data) * (row_bytes({data.sparse()->values, 1, 1}) + sizeof(std::int32_t));
}

void read_column(const MatrixView& view, std::size_t column, std::size_t begin, std::size_t end,
                 double* out) {
  read_strided(view, begin * view.row_stride + column * view.column_stride, view.row_stride, end - begin,
               out);
}

MatrixView rows_of(const MatrixView& view, std::size_t first, std::size_t count) {
  MatrixView part = view;
  std::visit([&](auto& data) { data += first * view.row_stride; }, part.data);
  part.rows = count;
  return part;
}

DataView rows_of(const DataView& data, std::size_t first, std::size_t count) {
  if (data.dense() != nullptr) return rows_of(*data.dense(), first, count);
  SparseView part = *data.sparse();
  part.starts += first, part.rows = count;
  return part;
}

MatrixView column_of(const MatrixView& view, std::size_t column) {
  MatrixView result = view;
  result.columns = 1;
  std::visit([&](const auto* data) { result.data = data + column * view.column_stride; }, view.data);
  return result;
}

}  // namespace lanewise
