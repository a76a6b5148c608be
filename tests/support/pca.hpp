// What any back end's principal components are held to.
#pragma once

#include <gtest/gtest.h>

#include "blocks/pca.hpp"
#include "support/data.hpp"

namespace lanewise::test {

/// Rows on a random three-dimensional plane far from the origin.
inline Matrix<double> flat_rows(std::size_t rows, std::size_t columns) {
  const auto places = normal_rows<double>(rows, 3, 1), axes = normal_rows<double>(3, columns, 2);
  Matrix<double> data(rows, columns, 1e9);
  for (std::size_t i = 0; i < rows * columns; ++i) {
    for (std::size_t a = 0; a < 3; ++a)
      data.values()[i] += (3.0 - a) * places[i / columns][a] * axes[a][i % columns];
  }
  return data;
}

inline void expect_distances_kept(const Matrix<double>& data, std::size_t components,
                                  const Executor& executor = Executor()) {
  const NormalizedRows rows(data.view(), false, executor);
  const Matrix<float> scores = principal_components(rows, components, executor);
  for (std::size_t i = 2; i < data.rows(); ++i) {
    const double wanted =
        squared_distance(data[i], data[i - 1], data.columns()) * rows.scale() * rows.scale();
    ASSERT_NEAR(squared_distance(scores[i], scores[i - 1], components), wanted, 2e-3 * wanted)
        << data.columns();
  }
}

}  // namespace lanewise::test
