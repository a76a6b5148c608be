#include "blocks/gpu_centers.hpp"

#include <bit>

namespace lanewise::gpu {
namespace {

constexpr Program center_kernels{
    "centers.cl",
#include "embedded/centers.cl.inc"
};

}  // namespace

Floats move_to_means(const Floats& points, const Groups& groups, Floats& centers) {
  Device& device = points.device();
  const std::size_t columns = points.columns(),
                    runs = ceil_div(points.rows(), center_kernels.constant("RUN"));
  Floats sums(device, runs + centers.rows(), columns), squared_moves(device, centers.size());
  device.launch(center_kernels, "sum_runs", items(runs * columns), points, points.rows(), columns,
                groups.rows.keys, groups.rows.order, groups.starts, sums);
  const std::size_t lanes = std::bit_floor(std::clamp<std::size_t>(runs / centers.rows() / 16, 1, 32));
  device.launch(center_kernels, "finish_means", items(centers.size() * lanes), points, columns,
                groups.rows.order, groups.starts, centers.rows(), sums, lanes, centers, squared_moves);
  return squared_moves;
}

}  // namespace lanewise::gpu
