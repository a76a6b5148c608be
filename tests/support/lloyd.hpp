// What any back end's k-means is held to: Lloyd's algorithm, written plainly in float64.
#pragma once

#include <gtest/gtest.h>

#include "lanewise/kmeans.hpp"
#include "support/data.hpp"

namespace lanewise::test {

inline KMeansOptions with_k(std::size_t k) {
  KMeansOptions options;
  options.k = k;
  return options;
}

inline void expect_plain_lloyd(std::size_t rows, std::size_t columns, std::size_t k, const Context& context) {
  const Matrix<double> data = blobs<double>(rows, columns, 2, 1, 1);
  const Matrix<double> start = take_rows(data, all_indices(k));
  Matrix<double> centers = start;
  std::vector<std::int32_t> labels(rows);
  for (int iteration = 0; iteration <= 4; ++iteration) {
    Matrix<double> sums(k, columns, 0.0);
    std::vector<double> sizes(k);
    for (std::size_t i = 0; i < rows; ++i) {
      labels[i] = std::ranges::min(all_indices(k), {},
                                   [&](auto c) { return squared_distance(data[i], centers[c], columns); });
      ++sizes[labels[i]];
      for (std::size_t c = 0; c < columns; ++c) sums[labels[i]][c] += data[i][c];
    }
    for (std::size_t i = 0; i < k * columns && iteration < 4; ++i)
      centers.values()[i] = sums.values()[i] / sizes[i / columns];
  }
  KMeansOptions options;
  options.init = start.view();
  options.max_iterations = 4;
  const KMeansResult result = kmeans(data.view(), options, context);
  ASSERT_EQ(result.labels, labels);
  EXPECT_LT(squared_distance(result.centers.data(), centers[0], k * columns), 1e-20);
}

}  // namespace lanewise::test
