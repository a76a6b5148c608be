#include "support/neighbors.hpp"

#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(NeighborSearch);

void expect_exact(const Matrix<float>& points, std::size_t k) {
  expect_exact_neighbors(points, exact_neighbors(points, all_indices(points.rows()), k, Executor()));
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
  const double recall = true_recall(points, found.ids);
  EXPECT_GT(recall, 0.98);
  EXPECT_LT(found.recall, 1);
  EXPECT_NEAR(found.recall, recall, 0.01);
}

TEST(NeighborSearch, LargeTablesKeepTheirRecallWithSmallCells) {
  const Matrix<float> points = blobs(170'000, 6, 5, 1, 2);
  const Neighbors found = approximate_neighbors(points, 10, Random(0), Executor());
  const double recall = true_recall(points, found.ids);
  EXPECT_GT(recall, 0.975);
  EXPECT_NEAR(found.recall, recall, 0.015);
}

TEST_P(NeighborSearch, SmallCellsHoldNearlyEveryRowAtItsNearestCenter) {
  const Matrix<float> points = blobs(3000, 5, 7, 1, 2);
  const Cells cells = make_small_cells(points, 20, Random(0), Executor());
  const Nearest nearest = find_nearest(points, cells.centers, Executor());
  const std::vector<std::uint32_t> cell_of = cells.groups.keys();
  EXPECT_GE(cells.groups.size(), 150U);
  EXPECT_GT(std::inner_product(cell_of.begin(), cell_of.end(), nearest.place.begin(), 0, std::plus(),
                               std::equal_to()),
            2990);
}

TEST_P(NeighborSearch, TheIndexFindsEachQuerysOwnNeighbors) {
  for (const std::size_t rows : {5, 700, 10'100}) {
    // Whole numbers, so that many points are equally near.
    Matrix<float> points = normal_rows(rows, 4, 1, 4), queries = normal_rows(150, 4, 2, 4);
    for (Matrix<float>* matrix : {&points, &queries}) {
      for (float& value : matrix->values()) value = std::round(value);
    }
    const std::size_t k = std::min<std::size_t>(rows, 12);
    const Executor executor;
    const NeighborIndex index(points, k, Random(0), executor);
    const Neighbors found = index.search(queries, executor);
    std::size_t right = 0;
    for (std::uint32_t q = 0; q < queries.rows(); ++q) {
      std::vector<double> truth(rows);
      for (std::size_t j = 0; j < rows; ++j) truth[j] = squared_distance(queries[q], points[j], 4);
      for (std::size_t j = 0; j < k; ++j) ASSERT_EQ(found.squared_distances[q][j], truth[found.ids[q][j]]);
      ASSERT_TRUE(std::is_sorted(found.squared_distances[q], found.squared_distances[q + 1]));
      std::ranges::nth_element(truth, truth.begin() + k - 1);
      for (std::size_t j = 0; j < k; ++j) right += found.squared_distances[q][j] <= truth[k - 1] ? 1 : 0;
      const Neighbors alone = index.search(take_rows(queries, std::array{q}), executor);
      ASSERT_TRUE(std::equal(alone.ids[0], alone.ids[1], found.ids[q])) << q;
    }
    EXPECT_GE(right, (rows > 10'000 ? 0.97 : 1) * 150 * k);
  }
}

TEST_P(NeighborSearch, NearestTakesTheLowestOfEquals) {
  const Matrix<float> points = normal_rows(103, 5);
  Matrix<float> targets = normal_rows(37, 5, 2);
  std::copy_n(targets[3], 5, targets[20]);
  const Nearest nearest = find_nearest(points, Panels(targets), Executor());
  expect_nearest(points, targets, nearest.place.data(), nearest.squared_distance.data());
}

}  // namespace
}  // namespace lanewise::test
