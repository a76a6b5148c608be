#include "support/neighbors.hpp"

#include "blocks/gpu_arrays.hpp"
#include "blocks/gpu_neighbors.hpp"
#include "support/devices.hpp"

namespace lanewise::test {
namespace {

LANEWISE_DEVICE_SUITE(DeviceNeighbors);

Neighbors fetched(const gpu::Neighbors& found) {
  return {found.ids.read(), found.squared_distances.read(), found.recall};
}

TEST_P(DeviceNeighbors, ExactMatchesBruteForce) {
  const auto expect_exact = [&](const Matrix<float>& points, std::size_t k) {
    expect_exact_neighbors(points, fetched(gpu::find_neighbors(upload(points), k, Random(0), executor)));
  };
  expect_exact(normal_rows(2, 1), 1);
  expect_exact(normal_rows(17, 19), 16);
  expect_exact(normal_rows(211, 2), 7);
  Matrix<float> ties = normal_rows(is_slow() ? 67 : 701, 3);
  for (float& value : ties.values()) value = value > 0 ? 1 : 0;
  expect_exact(ties, 20);
  if (is_slow()) return;
  expect_exact(normal_rows(1109, 50), 90);
  expect_exact(normal_rows(1201, 4), 600);
  expect_exact(blobs(300, 8, 3, 1, 1e5), 10);
}

TEST_P(DeviceNeighbors, ASampleIsExactAcrossSlices) {
  for (const std::size_t rows : sizes({67}, {25'013})) {
    const Matrix<float> points = normal_rows(rows, 3);
    const std::vector<std::uint32_t> queries = Random(0).sample(rows, 67);
    const Neighbors found = gpu::sample_neighbors(upload(points), queries, 11, executor);
    for (std::size_t q = 0; q < queries.size(); ++q) {
      const auto wanted = nearest_rows(points[0], rows, 3, queries[q], 11);
      ASSERT_TRUE(std::is_permutation(wanted.begin(), wanted.end(), found.ids[q]));
    }
  }
}

TEST_P(DeviceNeighbors, ApproximateReportsItsTrueRecall) {
  const Matrix<float> points = is_slow() ? blobs(67, 2, 5) : blobs(4001, 12, 5, 1, 2);
  const Neighbors found =
      fetched(gpu::approximate_neighbors(upload(points), is_slow() ? 3 : 30, Random(0), executor));
  const double recall = true_recall(points, found.ids);
  EXPECT_GT(recall, 0.98);
  EXPECT_NEAR(found.recall, recall, 0.01);
}

TEST_P(DeviceNeighbors, ProbesNarrowTheSearchUnlessTheyHoldTooFew) {
  const gpu::Floats points = upload(normal_rows(50, 2));
  const gpu::Indices ids = gpu::all_indices(device, 50), cell = gpu::filled(device, 50, 1, 1U);
  const gpu::Indices starts = upload(std::vector<std::uint32_t>{0, 20, 25, 25, 50});
  const gpu::Probes probes{starts, cell, cell};
  const auto found = [&](std::size_t k) {
    const auto all = values_of(gpu::find_k_nearest({points, ids}, {points, ids}, k, &probes, executor).ids);
    return std::set(all.begin(), all.end());
  };
  EXPECT_EQ(found(4), (std::set<std::uint32_t>{20, 21, 22, 23, 24}));
  EXPECT_EQ(*found(5).begin(), 20U);
  EXPECT_GT(*found(5).rbegin(), 25U);
}

TEST_P(DeviceNeighbors, NearestTakesTheLowestOfEquals) {
  for (const std::size_t rows : sizes({1, 67}, {2003})) {
    for (const std::size_t count : {1, 71}) {
      const Matrix<float> points = normal_rows(rows, 17);
      Matrix<float> targets = normal_rows(count, 17, 2);
      for (std::size_t t = 3; t < count; t += 33) std::copy_n(points[0], 17, targets[t]);
      const gpu::Nearest nearest = gpu::find_nearest(upload(points), upload(targets));
      expect_nearest(points, targets, nearest.place.read()[0], nearest.squared_distance.read()[0]);
    }
  }
}

}  // namespace
}  // namespace lanewise::test
