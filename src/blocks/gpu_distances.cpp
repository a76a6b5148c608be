#include "blocks/gpu_distances.hpp"

#include "blocks/gpu_arrays.hpp"

namespace lanewise::gpu {
namespace {

constexpr Program distance_kernels{
    "distances.cl",
#include "embedded/distances.cl.inc"
};
constexpr std::size_t distance_tile = distance_kernels.constant("TILE");
static_assert(distance_tile == queries_per_group);
constexpr std::size_t most_list_bytes = std::size_t{256} << 20;

Neighbors search_marked(const Numbered& queries, const Numbered& targets, std::size_t k,
                        const Indices& starts, const Indices& homes, const Indices& marks,
                        const Executor& executor) {
  Device& device = marks.device();
  const std::size_t count = queries.rows.rows(), tasks = marks.rows(), capacity = 3 * k + 2 * distance_tile;
  // Tasks go in waves, which bounds the lists' memory and the wait after Ctrl-C.
  const std::size_t wave =
      std::min(device.enough_of(tasks).count,
               ceil_div(most_list_bytes, capacity * distance_tile * sizeof(std::uint64_t)));
  Array<std::uint64_t> lists(device, wave * distance_tile, capacity);
  Neighbors found{{device, count, k}, {device, count, k}};
  for (std::size_t done = 0; done < tasks; done += wave) {
    if (done > 0) device.driver().finish();
    executor.check_cancelled();
    // Only the search of all rows among themselves is long enough for a progress bar.
    if (done > 0 && &queries.rows == &targets.rows)
      executor.progress("neighbours", static_cast<double>(done) / static_cast<double>(tasks));
    device.launch(distance_kernels, "find_k_nearest", {std::min(wave, tasks - done)}, queries.rows,
                  queries.ids, homes, done, count, targets.rows, targets.ids, targets.rows.columns(), starts,
                  starts.size() - 1, marks, k, capacity, lists, found.ids, found.squared_distances);
  }
  return found;
}

}  // namespace

Nearest find_nearest(const Floats& points, const Floats& targets) {
  Device& device = points.device();
  Nearest nearest{{device, points.rows()}, {device, points.rows()}};
  device.launch(distance_kernels, "find_nearest", {ceil_div(points.rows(), distance_tile)}, points,
                points.rows(), targets, targets.rows(), points.columns(), nearest.place,
                nearest.squared_distance);
  return nearest;
}

Floats capped_distances(const Floats& points, const Floats& targets, const Floats& caps) {
  if (targets.rows() > distance_tile) throw std::logic_error("capped_distances: too many targets");
  Floats distances(points.device(), points.rows(), targets.rows());
  points.device().launch(distance_kernels, "capped_distances", {ceil_div(points.rows(), distance_tile)},
                         points, points.rows(), targets, targets.rows(), points.columns(), caps, distances);
  return distances;
}

Neighbors find_k_nearest(const Numbered& queries, const Numbered& targets, std::size_t k,
                         const Probes* probes, const Executor& executor) {
  Device& device = queries.rows.device();
  const std::size_t count = queries.rows.rows(), tasks = ceil_div(count, distance_tile);
  if (probes == nullptr) {
    const std::array<std::uint32_t, 2> one_cell{0, static_cast<std::uint32_t>(targets.rows.rows())};
    return search_marked(queries, targets, k, Indices(device, one_cell), filled(device, count, 1, 0U),
                         filled(device, tasks, 1, 1U), executor);
  }
  const std::size_t cells = probes->starts.size() - 1;
  Indices marks = filled(device, tasks, ceil_div(cells, 32), 0U);
  device.launch(distance_kernels, "mark_cells", items(probes->cells.size()), probes->cells,
                probes->cells.size(), probes->cells.columns(), cells, marks);
  return search_marked(queries, targets, k, probes->starts, probes->homes, marks, executor);
}

}  // namespace lanewise::gpu
