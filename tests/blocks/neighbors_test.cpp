#include "blocks/neighbors.hpp"

#include <set>

#include "blocks/distances.hpp"
#include "support/data.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(NeighborSearch);

void expect_exact(const Matrix<float>& points, std::size_t k) {
  const std::size_t n = points.rows(), d = points.columns();
  const Neighbors found = exact_neighbors(points, all_indices(n), k, Executor());
  for (std::size_t row = 0; row < n; ++row) {
    const std::set<std::uint32_t> ids(found.ids[row], found.ids[row] + k);
    ASSERT_EQ(ids.size(), k);
    ASSERT_FALSE(ids.contains(row));
    const double radius =
        squared_distance(points[row], points[nearest_rows(points[0], n, d, row, k).back()], d);
    for (std::size_t j = 0; j < k; ++j) {
      const double distance = squared_distance(points[row], points[found.ids[row][j]], d);
      ASSERT_LE(distance, radius * (1 + 1e-5));
      ASSERT_NEAR(found.squared_distances[row][j], distance, 1e-5 * distance);
    }
  }
}

TEST_P(NeighborSearch, ExactMatchesBruteForce) {
  expect_exact(normal_rows(2, 1), 1);
  expect_exact(normal_rows(17, 3), 16);
  expect_exact(normal_rows(331, 50), 90);
  expect_exact(normal_rows(503, 2), 7);
}

TEST_P(NeighborSearch, CopesWithTiesAndCopies) {
  Matrix<float> points = normal_rows(400, 3);
  for (float& value : points.values()) value = value > 0 ? 1 : 0;
  expect_exact(points, 20);
  expect_exact(points, 70);
}

TEST_P(NeighborSearch, TightFarGroupsDoNotCancel) { expect_exact(blobs(300, 8, 3, 1, 1e5), 10); }

TEST_P(NeighborSearch, ApproximateReportsItsTrueRecall) {
  const Matrix<float> points = blobs(4000, 12, 5, 1, 2);
  const Neighbors found = approximate_neighbors(points, 30, Random(0), Executor());
  double hits = 0;
  for (std::size_t row = 0; row < 4000; row += 20) {
    for (const auto j : nearest_rows(points[0], 4000, 12, row, 30))
      hits += std::count(found.ids[row], found.ids[row] + 30, j);
  }
  EXPECT_GT(hits / 6000, 0.98);
  EXPECT_LT(found.recall, 1);
  EXPECT_NEAR(found.recall, hits / 6000, 0.01);
}

TEST_P(NeighborSearch, NearestTakesTheLowestOfEquals) {
  const Matrix<float> points = normal_rows(103, 5);
  Matrix<float> targets = normal_rows(37, 5, 2);
  std::copy_n(targets[3], 5, targets[20]);
  const Nearest nearest = find_nearest(points, Panels(targets), Executor());
  for (std::size_t row = 0; row < points.rows(); ++row) {
    const auto distance = [&](std::uint32_t t) { return squared_distance(points[row], targets[t], 5); };
    const std::uint32_t best = std::ranges::min(all_indices(37), {}, distance);
    EXPECT_EQ(nearest.place[row], best);
    EXPECT_NEAR(nearest.squared_distance[row], distance(best), 1e-5);
  }
}

}  // namespace
}  // namespace lanewise::test
