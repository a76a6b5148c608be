#include "tsne/gpu_repulsion.hpp"

#include <bit>
#include <cmath>

#include "blocks/gpu_arrays.hpp"
#include "tsne/repulsion.hpp"

namespace lanewise::gpu {
namespace {

constexpr Program repulsion_kernels{
    "repulsion.cl",
#include "embedded/repulsion.cl.inc"
};

}  // namespace

std::size_t largest_grid_side(std::size_t points) {
  constexpr std::size_t most_points_for_all_pairs = 4096, nodes_per_point = 4;
  if (points <= most_points_for_all_pairs) return 0;
  return std::min(std::bit_ceil(static_cast<std::size_t>(std::sqrt(nodes_per_point * points))),
                  Fft::longest / 2);
}

Repulsion::Grid::Grid(Device& device, std::size_t points, std::size_t side)
    : largest_side(side),
      shape(filled(device, 2, 1, 0U)),
      heads(device, side / repulsion_kernels.constant("CUTOFF_IN_NODES") + 2,
            side / repulsion_kernels.constant("CUTOFF_IN_NODES") + 2),
      next(device, points),
      frame(filled(device, repulsion_kernels.constant("FRAME_SIZE"), 1, 0.0F)),
      quadrant(device, side + 1, side + 1),
      nodes(device, side, side),
      charges(device, side, side),
      convolution(device, side, unblur) {
  if (side < repulsion_kernels.constant("SMALLEST_SIDE")) throw std::logic_error("the grid is too small");
}

Repulsion::Repulsion(Device& device, std::size_t points, std::size_t largest_side)
    : potentials_(device, points) {
  if (largest_side > 0) grid_.emplace(device, points, largest_side);
}

void Repulsion::sum_on_grid(Grid& grid, const Floats& positions, Floats& push) {
  Device& device = push.device();
  const std::size_t n = positions.rows();
  const WorkGroups over_nodes = device.enough_of(items(grid.quadrant.size()).count);
  device.launch(repulsion_kernels, "plan_grid", {1}, reduce(positions, Reduction::min),
                reduce(positions, Reduction::max), grid.largest_side, grid.shape, grid.frame);
  device.launch(repulsion_kernels, "clear_grid", over_nodes, grid.shape, grid.frame, grid.charges, grid.heads,
                grid.quadrant);
  device.launch(repulsion_kernels, "spread", items(n), positions, n, grid.shape, grid.frame, grid.charges,
                grid.heads, grid.next);
  device.launch(repulsion_kernels, "charges_to_floats", over_nodes, grid.shape, grid.charges, grid.nodes);
  grid.convolution.apply(grid.shape, grid.quadrant, grid.nodes);
  device.launch(repulsion_kernels, "sample", items(n), positions, n, grid.shape, grid.frame, grid.nodes,
                grid.heads, grid.next, push, potentials_);
}

Floats Repulsion::compute(const Floats& positions, Floats& push) {
  Trace::count(grid_ ? grid_points_work(push.rows()) : all_pairs_work(push.rows()));
  if (grid_) {
    sum_on_grid(*grid_, positions, push);
  } else {
    push.device().launch(repulsion_kernels, "repel_all_pairs", items(push.rows()), positions, push.rows(),
                         push, potentials_);
  }
  return reduce(potentials_, Reduction::sum);
}

}  // namespace lanewise::gpu
