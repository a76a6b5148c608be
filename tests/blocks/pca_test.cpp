#include "support/pca.hpp"

#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(Pca);

TEST_P(Pca, KeepsTheDistancesOfLowRankDataOnEachRoute) {
  for (const std::size_t columns : {7, 101, 1601}) expect_distances_kept(flat_rows(211, columns), 3);
}

TEST_P(Pca, AFarOutlierDoesNotDrownTheOtherAxes) {
  Matrix<double> data = flat_rows(211, 101);
  data[0][5] = 1e18;
  expect_distances_kept(data, 4);
}

}  // namespace
}  // namespace lanewise::test
