// What any back end's neighbours are held to: plain searches in float64.
#pragma once

#include <gtest/gtest.h>

#include <set>

#include "blocks/distances.hpp"
#include "blocks/neighbors.hpp"
#include "support/data.hpp"

namespace lanewise::test {

inline void expect_exact_neighbors(const Matrix<float>& points, const Neighbors& found) {
  const std::size_t n = points.rows(), d = points.columns(), k = found.ids.columns();
  for (std::size_t row = 0; row < n; ++row) {
    const std::set<std::uint32_t> ids(found.ids[row], found.ids[row] + k);
    ASSERT_EQ(ids.size(), k);
    ASSERT_FALSE(ids.contains(row));
    ASSERT_LT(*ids.rbegin(), n);
    const double radius =
        squared_distance(points[row], points[nearest_rows(points[0], n, d, row, k).back()], d);
    for (std::size_t j = 0; j < k; ++j) {
      const double distance = squared_distance(points[row], points[found.ids[row][j]], d);
      ASSERT_LE(distance, radius * (1 + 1e-5));
      ASSERT_NEAR(found.squared_distances[row][j], distance, 1e-5 * distance);
    }
  }
}

/// Over about 200 rows.
inline double true_recall(const Matrix<float>& points, const Matrix<std::uint32_t>& ids) {
  double hits = 0, total = 0;
  for (std::size_t row = 0; row < points.rows(); row += ceil_div(points.rows(), 200)) {
    for (const auto j : nearest_rows(points[0], points.rows(), points.columns(), row, ids.columns())) {
      hits += std::count(ids[row], ids[row + 1], j);
      ++total;
    }
  }
  return hits / total;
}

inline void expect_nearest(const Matrix<float>& points, const Matrix<float>& targets,
                           const std::uint32_t* places, const float* distances) {
  for (std::size_t row = 0; row < points.rows(); ++row) {
    const auto distance = [&](std::uint32_t t) {
      return squared_distance(points[row], targets[t], points.columns());
    };
    const std::uint32_t best = std::ranges::min(all_indices(targets.rows()), {}, distance);
    ASSERT_EQ(places[row], best);
    ASSERT_NEAR(distances[row], distance(best), 1e-6 * distance(best));
  }
}

}  // namespace lanewise::test
