// A sparse matrix in compressed rows, on a device.
#pragma once

#include "gpu/array.hpp"

namespace lanewise::gpu {

/// Places are 32-bit, with room for a loop to step past the last.
constexpr std::size_t most_sparse_entries = 4'000'000'000;

struct Sparse {
  /// Where each row starts, and the last one ends.
  Indices starts;
  Indices columns;
  Floats values;

  std::size_t rows() const { return starts.size() - 1; }
};

Floats multiply(const Sparse& matrix, const Floats& vector);

/// A square matrix with row order[i] as row i, and its columns renumbered alike.
Sparse renumbered(const Sparse& matrix, const Indices& order);

}  // namespace lanewise::gpu
