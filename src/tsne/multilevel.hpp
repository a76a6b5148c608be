// A quick map of many rows: merge near rows, map the means, and spread the rows around theirs.
#pragma once

#include "base/random.hpp"
#include "blocks/graph.hpp"

namespace lanewise {

/// Each row is linked to those listed for it.
Graph link_neighbors(const Matrix<std::uint32_t>& nearest, const Executor& executor);

class CoarseRows {
 public:
  /// Merges linked rows until about `groups` are left.
  CoarseRows(const Matrix<float>& points, Graph links, std::size_t groups, const Random& random,
             const Executor& executor);

  const Matrix<float>& means() const { return means_; }
  /// From x and y for each mean to the same for each row.
  Matrix<float> spread(std::span<const float> places, const Random& random, const Executor& executor) const;

 private:
  Graph links_;
  std::vector<std::uint32_t> owners_;
  Matrix<float> means_;
};

}  // namespace lanewise
