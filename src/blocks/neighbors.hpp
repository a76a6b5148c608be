// Each row's nearest other rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/random.hpp"

namespace lanewise {

struct Neighbors {
  /// A row for each query, in no order within it.
  Matrix<std::uint32_t> ids;
  Matrix<float> squared_distances;
  /// The share of true neighbours found: 1 when exact, else measured on a sample of rows.
  double recall = 1;
};

/// In all three, k is below the number of points.
Neighbors exact_neighbors(const Matrix<float>& points, std::span<const std::uint32_t> queries, std::size_t k,
                          const Executor& executor);

/// Searches only the cells nearest each row: as many as a trial on sample rows shows 99% recall to need.
Neighbors approximate_neighbors(const Matrix<float>& points, std::size_t k, const Random& random,
                                const Executor& executor);

/// Exact up to 10,000 points, approximate above.
Neighbors find_neighbors(const Matrix<float>& points, std::size_t k, const Random& random,
                         const Executor& executor);

}  // namespace lanewise
