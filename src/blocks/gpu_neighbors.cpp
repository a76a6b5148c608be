#include "blocks/gpu_neighbors.hpp"

#include "blocks/distances.hpp"
#include "blocks/gpu_arrays.hpp"
#include "blocks/gpu_centers.hpp"
#include "blocks/probing.hpp"

namespace lanewise::gpu {
namespace {

Indices sample_rows(const Floats& points, std::size_t count, const Random& random) {
  return {points.device(), random.sample(points.rows(), count)};
}

Floats train_centers(const Floats& points, std::size_t cells, const Random& random) {
  const Floats sample =
      take_rows(points, sample_rows(points, cells * probing::training_rows_per_cell, random.stream(0)));
  Floats centers = take_rows(sample, sample_rows(sample, cells, random.stream(1)));
  for (int round = 0; round < probing::training_rounds; ++round) {
    move_to_means(sample, Groups(find_nearest(sample, centers).place, cells), centers);
  }
  return centers;
}

std::size_t probes_needed(const Floats& points, const Floats& centers, const Indices& cell_of, std::size_t k,
                          const Random& random, const Executor& executor) {
  const Indices trial = sample_rows(points, probing::trial_queries, random);
  const Indices true_cells = take_rows(cell_of, exact_neighbors(points, trial, k, executor).ids);
  const Matrix<float> to_centers =
      squared_distances(take_rows(points, trial).read(), 0, trial.size(), Panels(centers.read()));
  return probing::probes_needed(to_centers, centers.rows(), true_cells.read().values());
}

}  // namespace

Neighbors exact_neighbors(const Floats& points, const Indices& queries, std::size_t k,
                          const Executor& executor) {
  return find_k_nearest({take_rows(points, queries), queries},
                        {points, all_indices(points.device(), points.rows())}, k, nullptr, executor);
}

Neighbors approximate_neighbors(const Floats& points, std::size_t k, const Random& random,
                                const Executor& executor) {
  Device& device = points.device();
  const Floats centers = train_centers(points, probing::cell_count(points.rows()), random.stream(0));
  const Indices cell_of = find_nearest(points, centers).place;
  const std::size_t probe_count = probes_needed(points, centers, cell_of, k, random.stream(1), executor);

  // In the cells' order, queries side by side want much the same cells.
  const Groups cells(cell_of, centers.rows());
  const Floats sorted = take_rows(points, cells.rows.order);
  const Indices near_cells =
      find_k_nearest({sorted, filled(device, sorted.rows(), 1, UINT32_MAX)},
                     {centers, all_indices(device, centers.rows())}, probe_count, nullptr, executor)
          .ids;
  const Probes probes{cells.starts, cells.rows.keys, near_cells};
  const Numbered rows{sorted, cells.rows.order};
  Neighbors found = find_k_nearest(rows, rows, k, &probes, executor);
  const Indices place_of = inverse(cells.rows.order);
  found.ids = take_rows(found.ids, place_of);
  found.squared_distances = take_rows(found.squared_distances, place_of);

  const Indices trial = sample_rows(points, probing::trial_queries, random.stream(2));
  found.recall = probing::recall(exact_neighbors(points, trial, k, executor).squared_distances.read(),
                                 take_rows(found.squared_distances, trial).read());
  return found;
}

Neighbors find_neighbors(const Floats& points, std::size_t k, const Random& random,
                         const Executor& executor) {
  if (probing::is_worthwhile(points.rows(), k)) return approximate_neighbors(points, k, random, executor);
  const Indices ids = all_indices(points.device(), points.rows());
  return find_k_nearest({points, ids}, {points, ids}, k, nullptr, executor);
}

}  // namespace lanewise::gpu
