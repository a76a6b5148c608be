#include "blocks/gpu_sparse.hpp"

#include "blocks/gpu_arrays.hpp"
#include "blocks/gpu_sort.hpp"

namespace lanewise::gpu {
namespace {

constexpr Program sparse_kernels{
    "sparse.cl",
#include "embedded/sparse.cl.inc"
};
constexpr std::size_t row_lanes = sparse_kernels.constant("ROW_LANES");

}  // namespace

Floats multiply(const Sparse& matrix, const Floats& vector) {
  Floats product(vector.device(), matrix.rows());
  vector.device().launch(sparse_kernels, "multiply", items(matrix.rows() * row_lanes), matrix.starts,
                         matrix.columns, matrix.values, matrix.rows(), vector, product);
  return product;
}

Sparse renumbered(const Sparse& matrix, const Indices& order) {
  Device& device = order.device();
  const std::size_t rows = matrix.rows();
  Sparse moved{{device, rows + 1}, {device, matrix.values.size()}, {device, matrix.values.size()}};
  device.launch(sparse_kernels, "row_sizes", items(rows + 1), matrix.starts, order, rows, moved.starts);
  scan(moved.starts);
  device.launch(sparse_kernels, "move_rows", items(rows * row_lanes), matrix.starts, matrix.columns,
                matrix.values, rows, order, inverse(order), moved.starts, moved.columns, moved.values);
  return moved;
}

}  // namespace lanewise::gpu
