// The update half of Lloyd's algorithm on a device.
#pragma once

#include "blocks/gpu_sort.hpp"

namespace lanewise::gpu {

/// Rows listed by their key, which is below `count`.
struct Groups {
  Groups() = default;
  Groups(const Indices& keys, std::size_t count)
      : rows(sort(keys, count - 1)), starts(starts_of(rows.keys, count)) {}

  Sorted rows;
  /// Where each group starts, and the last one ends.
  Indices starts;
};

/// Moves each centre to the mean of its group's rows; the centre of an empty group stays. Returns the square
/// of each coordinate's move, as one column.
Floats move_to_means(const Floats& points, const Groups& groups, Floats& centers);

}  // namespace lanewise::gpu
