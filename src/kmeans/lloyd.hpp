// Lloyd's algorithm. Its two coarse steps are `find_nearest` and `move_to_means`.
#pragma once

#include <cstddef>

#include "base/indices.hpp"
#include "blocks/distances.hpp"

namespace lanewise {

struct Clustering {
  Matrix<float> centers;
  /// The rows that each centre is the mean of: `labels`, or their state one step before.
  Groups averaged;
  /// Each row's nearest centre.
  Buffer<std::uint32_t> labels;
  double inertia = 0;
  std::size_t iterations = 0;
  bool converged = false;
};

Clustering run_lloyd(const Matrix<float>& points, Matrix<float> centers, std::size_t max_iterations,
                     double tolerance, const Executor& executor);

}  // namespace lanewise
