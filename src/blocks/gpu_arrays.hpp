// Filling, shuffling and reducing arrays on a device.
#pragma once

#include "gpu/array.hpp"

namespace lanewise::gpu {

/// These two take floats or indices.
template <class T>
Array<T> filled(Device& device, std::size_t rows, std::size_t columns, T value);
template <class T>
Array<T> take_rows(const Array<T>& matrix, const Indices& rows);

Indices all_indices(Device& device, std::size_t count);
/// Where each number stands in a permutation.
Indices inverse(const Indices& order);

enum class Reduction : unsigned { sum, min, max };

/// One row, with a value for each column, of which there are 1, 2, 4 ... or 256. The order of a sum depends
/// only on the shape.
Floats reduce(const Floats& values, Reduction reduction);

}  // namespace lanewise::gpu
