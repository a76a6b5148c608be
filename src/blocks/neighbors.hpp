// Each row's nearest other rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/random.hpp"
#include "blocks/cells.hpp"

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

/// Searches only the cells nearest each row: as many as a trial on sample rows shows 99% recall to need,
/// unless their number is given.
Neighbors approximate_neighbors(const Matrix<float>& points, std::size_t k, const Random& random,
                                const Executor& executor, std::optional<std::size_t> given_probes = {});

/// Exact up to 10,000 points, approximate above.
Neighbors find_neighbors(const Matrix<float>& points, std::size_t k, const Random& random,
                         const Executor& executor);

/// Finds the nearest of some points for other rows, exactly or not as `find_neighbors` does.
class NeighborIndex {
 public:
  /// k is at most the number of points.
  NeighborIndex(const Matrix<float>& points, std::size_t k, const Random& random, const Executor& executor);

  /// Nearest first. A query's answer does not depend on the other queries, and has any point that equals it.
  Neighbors search(const Matrix<float>& queries, const Executor& executor) const;

 private:
  std::size_t k_;
  Cells cells_;
  std::size_t probes_ = 1;
};

}  // namespace lanewise
