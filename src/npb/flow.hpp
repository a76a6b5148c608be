// The cube of BT, SP and LU, and the CPU's vector forms of their steps.
#pragma once

#include <cstddef>

namespace lanewise::npb {

/// Five fields, one after another. Each has margins, so that the wide stencil may read past the cube, and
/// its steps are odd, so that they spread over the cache.
struct FlowLayout {
  explicit FlowLayout(std::size_t own_side)
      : side(own_side),
        row(side | 1),
        plane(row * (side | 1)),
        origin(2 * plane),
        field(((side + 4) * plane) | 1) {}

  std::size_t at(std::size_t x, std::size_t y, std::size_t z) const {
    return origin + x + y * row + z * plane;
  }

  std::size_t side, row, plane, origin, field;
};

struct FlowFields {
  FlowLayout layout;
  double dt;
  double *u, *change;
  const double* forcing;
};

void find_changes(const FlowFields& fields, std::size_t z);
/// The lines along an axis that have one index on the last of the two other axes.
void solve_lines(const FlowFields& fields, bool by_blocks, std::size_t axis, std::size_t index);

/// The side of LU's pencils, which run the whole length of x.
constexpr std::size_t pencil_side = 8;
void relax_pencil(const FlowFields& fields, bool is_lower, std::size_t first_y, std::size_t first_z);

}  // namespace lanewise::npb
