#include "kmeans/seeding.hpp"

#include <algorithm>
#include <array>

#include "blocks/distances.hpp"

namespace lanewise {
namespace {

// A whole panel of candidates costs the same as one.
constexpr std::size_t trials = Panels::width;
constexpr std::size_t grain = 1024;

/// Rows drawn in proportion to their weights; none if all are zero.
std::vector<std::uint32_t> draw_rows(const Buffer<float>& weights, const Random& random) {
  Buffer<double> running(weights.size());
  double total = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) running[i] = total += weights[i];
  std::vector<std::uint32_t> rows;
  for (std::size_t t = 0; t < trials && total > 0; ++t) {
    rows.push_back(std::ranges::lower_bound(running, (1 - random.uniform(t)) * total) - running.begin());
  }
  return rows;
}

}  // namespace

Matrix<float> with_row(const Matrix<float>& matrix, const float* row) {
  Matrix<float> longer(matrix.rows() + 1, matrix.columns());
  std::copy_n(row, matrix.columns(), std::ranges::copy(matrix.values(), longer[0]).out);
  return longer;
}

Matrix<float> seed_centers(const Matrix<float>& points, Matrix<float> centers, std::size_t k,
                           const Random& random, const Executor& executor) {
  const std::size_t n = points.rows();
  if (centers.rows() == 0) centers = with_row({0, points.columns()}, points[random.below(n, 0)]);
  Buffer<float> nearest = find_nearest(points, Panels(centers), executor).squared_distance;
  Matrix<float> nearest_with(n, trials);
  while (centers.rows() < k) {
    const auto candidates = draw_rows(nearest, random.stream(centers.rows()));
    if (candidates.empty()) break;
    const Panels panel(points, candidates);
    const auto parts = executor.map_chunks(n, grain, [&](std::size_t begin, std::size_t end) {
      const Matrix<float> distances = squared_distances(points, begin, end, panel);
      std::array<float, trials> sums{};
      for (std::size_t i = begin; i < end; ++i) {
        std::array<float, trials> lower;
        for (std::size_t t = 0; t < trials; ++t)
          sums[t] += lower[t] = std::min(nearest[i], distances[i - begin][t]);
        std::ranges::copy(lower, nearest_with[i]);
      }
      return sums;
    });
    std::array<double, trials> costs{};
    for (const auto& sums : parts) {
      for (std::size_t t = 0; t < trials; ++t) costs[t] += sums[t];
    }
    const std::size_t best = std::ranges::min_element(costs) - costs.begin();
    for (std::size_t i = 0; i < n; ++i) nearest[i] = nearest_with[i][best];
    centers = with_row(centers, points[candidates[best]]);
  }
  return centers;
}

}  // namespace lanewise
