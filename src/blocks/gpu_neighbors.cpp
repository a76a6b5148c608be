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

/// Of each query's rows in `found`, which lie `stride` apart, keeps the nearest.
lanewise::Neighbors merge_slices(const Neighbors& found, std::size_t queries, std::size_t stride) {
  const Matrix<std::uint32_t> ids = found.ids.read();
  const Matrix<float> distances = found.squared_distances.read();
  const std::size_t k = ids.columns();
  lanewise::Neighbors merged{{queries, k}, {queries, k}};
  std::vector<std::pair<float, std::uint32_t>> candidates;
  for (std::size_t q = 0; q < queries; ++q) {
    candidates.clear();
    for (std::size_t row = q; row < ids.rows(); row += stride) {
      for (std::size_t j = 0; j < k; ++j) candidates.emplace_back(distances[row][j], ids[row][j]);
    }
    std::ranges::nth_element(candidates, candidates.begin() + static_cast<std::ptrdiff_t>(k) - 1);
    for (std::size_t j = 0; j < k; ++j)
      std::tie(merged.squared_distances[q][j], merged.ids[q][j]) = candidates[j];
  }
  return merged;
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
  Device& device = points.device();
  const auto trial = random.sample(points.rows(), probing::trial_queries);
  const Indices true_cells =
      take_rows(cell_of, Indices(device, sample_neighbors(points, trial, k, executor).ids));
  const Matrix<float> to_centers = squared_distances(take_rows(points, Indices(device, trial)).read(), 0,
                                                     trial.size(), Panels(centers.read()));
  return probing::probes_needed(to_centers, centers.rows(), true_cells.read().values());
}

}  // namespace

lanewise::Neighbors sample_neighbors(const Floats& points, std::span<const std::uint32_t> queries,
                                     std::size_t k, const Executor& executor) {
  // So few queries would leave most of the device idle, so each slice of the points gets its own copy of
  // them.
  constexpr std::size_t shortest_slice = 8192, most_slices = 32;
  Device& device = points.device();
  const std::size_t n = points.rows(), stride = round_up(queries.size(), queries_per_group);
  const std::size_t slices = std::clamp<std::size_t>(n / std::max(shortest_slice, k + 1), 1, most_slices);
  std::vector<std::uint32_t> starts(slices + 1), copies(slices * stride), slice_of(copies.size());
  for (std::size_t s = 0; s <= slices; ++s) starts[s] = n * s / slices;
  for (std::size_t i = 0; i < copies.size(); ++i) {
    copies[i] = queries[std::min(i % stride, queries.size() - 1)];
    slice_of[i] = i / stride;
  }
  const Indices rows(device, copies), slice(device, slice_of), slice_starts(device, starts);
  const Probes probes{slice_starts, slice, slice};
  return merge_slices(
      find_k_nearest({take_rows(points, rows), rows}, {points, all_indices(device, n)}, k, &probes, executor),
      queries.size(), stride);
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

  // The cells' sizes stay on the device, so their mean stands for them.
  const std::size_t n = points.rows(),
                    a_row = centers.rows() + probe_count * n / centers.rows() + 2 * probing::trial_queries;
  Trace::count(
      distance_work(probing::distances_for_cells(n, centers.rows()) + n * a_row, n, points.columns()));
  const auto trial = random.stream(2).sample(points.rows(), probing::trial_queries);
  found.recall = probing::recall(sample_neighbors(points, trial, k, executor).squared_distances,
                                 take_rows(found.squared_distances, Indices(device, trial)).read());
  return found;
}

Neighbors find_neighbors(const Floats& points, std::size_t k, const Random& random,
                         const Executor& executor) {
  if (probing::is_worthwhile(points.rows(), k)) return approximate_neighbors(points, k, random, executor);
  Trace::count(distance_work(points.rows() * points.rows(), points.rows(), points.columns()));
  const Indices ids = all_indices(points.device(), points.rows());
  return find_k_nearest({points, ids}, {points, ids}, k, nullptr, executor);
}

}  // namespace lanewise::gpu
