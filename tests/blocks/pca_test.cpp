#include "blocks/pca.hpp"

#include "support/data.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(Pca);

/// Rows on a random three-dimensional plane far from the origin.
Matrix<double> flat_rows(std::size_t rows, std::size_t columns) {
  const auto places = normal_rows<double>(rows, 3, 1), axes = normal_rows<double>(3, columns, 2);
  Matrix<double> data(rows, columns, 1e9);
  for (std::size_t i = 0; i < rows * columns; ++i) {
    for (std::size_t a = 0; a < 3; ++a)
      data.values()[i] += (3.0 - a) * places[i / columns][a] * axes[a][i % columns];
  }
  return data;
}

void expect_distances_kept(const Matrix<double>& data, std::size_t components) {
  const Executor executor;
  const NormalizedRows rows(data.view(), false, executor);
  const Matrix<float> scores = principal_components(rows, components, executor);
  for (std::size_t i = 2; i < data.rows(); ++i) {
    const double wanted =
        squared_distance(data[i], data[i - 1], data.columns()) * rows.scale() * rows.scale();
    ASSERT_NEAR(squared_distance(scores[i], scores[i - 1], components), wanted, 2e-3 * wanted)
        << data.columns();
  }
}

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
