// The push of all points on each, as in repulsion.hpp, on a device.
#pragma once

#include <optional>

#include "blocks/gpu_fft.hpp"

namespace lanewise::gpu {

/// The most nodes across that a map of this many points may use; 0 where all pairs are summed instead.
std::size_t largest_grid_side(std::size_t points);

class Repulsion {
 public:
  /// A map too wide for a fine grid of `largest_side` takes a coarse one and corrects the near pairs.
  Repulsion(Device& device, std::size_t points, std::size_t largest_side);

  /// Fills `push` and returns Z. It waits for nothing.
  Floats compute(const Floats& positions, Floats& push);

 private:
  struct Grid {
    Grid(Device& device, std::size_t points, std::size_t side);

    std::size_t largest_side;
    Indices shape, heads, next;
    Floats frame, quadrant, nodes;
    Array<std::uint64_t> charges;
    GridConvolution convolution;
  };

  void sum_on_grid(Grid& grid, const Floats& positions, Floats& push);

  Floats potentials_;
  std::optional<Grid> grid_;
};

}  // namespace lanewise::gpu
