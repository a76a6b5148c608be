#include "kmeans/lloyd.hpp"

#include <algorithm>
#include <numeric>

#include "blocks/centers.hpp"

namespace lanewise {
namespace {

/// Gives each empty cluster the row that is farthest from its centre and not alone there.
Groups group_without_empties(Nearest& nearest, std::size_t k) {
  Groups groups(nearest.place, k);
  std::vector<std::size_t> sizes(k);
  for (std::size_t c = 0; c < k; ++c) sizes[c] = groups[c].size();
  if (std::ranges::count(sizes, 0) == 0) return groups;
  auto rows = all_indices(nearest.place.size());
  std::ranges::stable_sort(rows, std::greater(),
                           [&](std::uint32_t row) { return nearest.squared_distance[row]; });
  auto empty = std::ranges::find(sizes, 0);
  for (const std::uint32_t row : rows) {
    if (empty == sizes.end() || nearest.squared_distance[row] == 0) break;
    if (sizes[nearest.place[row]] == 1) continue;
    --sizes[nearest.place[row]];
    nearest.place[row] = static_cast<std::uint32_t>(empty - sizes.begin());
    *empty = 1;
    empty = std::find(empty, sizes.end(), 0);
  }
  return {nearest.place, k};
}

double squared_change(const Matrix<float>& a, const Matrix<float>& b) {
  return std::inner_product(a.values().begin(), a.values().end(), b.values().begin(), 0.0, std::plus(),
                            [](double x, double y) { return (x - y) * (x - y); });
}

}  // namespace

Clustering run_lloyd(const Matrix<float>& points, Matrix<float> centers, std::size_t max_iterations,
                     double tolerance, const Executor& executor) {
  Clustering result;
  Nearest nearest = find_nearest(points, Panels(centers), executor);
  while (result.iterations < max_iterations && !result.converged) {
    const Matrix<float> before = centers;
    result.averaged = group_without_empties(nearest, centers.rows());
    move_to_means(points, result.averaged, centers, executor);
    const Buffer<std::uint32_t> labels_before = std::move(nearest.place);
    nearest = find_nearest(points, Panels(centers), executor);
    result.inertia = std::accumulate(nearest.squared_distance.begin(), nearest.squared_distance.end(), 0.0);
    ++result.iterations;
    // The scale is the spread within clusters; the whole data's would let one outlier end the run at once.
    const double spread = result.inertia / static_cast<double>(points.values().size());
    result.converged =
        nearest.place == labels_before || squared_change(before, centers) <= tolerance * spread;
  }
  result.centers = std::move(centers);
  result.labels = std::move(nearest.place);
  return result;
}

}  // namespace lanewise
