#include "kmeans/lloyd.hpp"

#include <algorithm>

namespace lanewise {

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

Clustering run_lloyd(KMeansSteps& steps, Matrix<float> centers, std::size_t max_iterations, double tolerance,
                     const Executor& executor) {
  Clustering result;
  steps.start(std::move(centers));
  while (result.iterations < max_iterations && !result.converged) {
    executor.check_cancelled();
    const KMeansSteps::Change change = steps.iterate();
    result.inertia = change.inertia;
    ++result.iterations;
    // The scale is the spread within clusters; the whole data's would let one outlier end the run at once.
    const double spread = result.inertia / static_cast<double>(steps.points().values().size());
    result.converged = !change.any_label || change.squared_move <= tolerance * spread;
  }
  steps.collect(result);
  return result;
}

}  // namespace lanewise
