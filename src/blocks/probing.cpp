#include "blocks/probing.hpp"

#include <algorithm>
#include <numeric>

namespace lanewise::probing {

std::size_t probes_needed(const Matrix<float>& to_centers, std::size_t cells,
                          std::span<const std::uint32_t> true_cells, std::size_t most) {
  constexpr double target_recall = 0.99;
  const std::size_t k = true_cells.size() / to_centers.rows();
  std::vector<std::size_t> found_at_rank(cells);
  for (std::size_t i = 0; i < true_cells.size(); ++i) {
    const float* distances = to_centers[i / k];
    const float own = distances[true_cells[i]];
    ++found_at_rank[std::count_if(distances, distances + cells, [&](float d) { return d < own; })];
  }
  std::partial_sum(found_at_rank.begin(), found_at_rank.end(), found_at_rank.begin());
  const auto wanted = static_cast<std::size_t>(target_recall * static_cast<double>(found_at_rank.back()));
  const std::size_t probes = std::ranges::lower_bound(found_at_rank, wanted) - found_at_rank.begin() + 1;
  return std::min({probes + 1, most, cells});
}

double recall(const Matrix<float>& truth, const Matrix<float>& found) {
  std::size_t hits = 0;
  for (std::size_t q = 0; q < truth.rows(); ++q) {
    // Judged by distance, so that any of several equally near rows counts.
    const float radius = *std::max_element(truth[q], truth[q + 1]);
    hits += std::count_if(found[q], found[q + 1], [&](float d) { return d <= radius; });
  }
  return static_cast<double>(hits) / static_cast<double>(truth.values().size());
}

}  // namespace lanewise::probing
