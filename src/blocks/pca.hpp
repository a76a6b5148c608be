// Principal components.
#pragma once

#include <cstddef>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "blocks/normalize.hpp"

namespace lanewise {

/// Each row's coordinates on the leading `count` (at most `columns`) principal axes, up to a common shift.
/// In finding the axes, a row over 100 times as far out as nine rows in ten counts as only that far.
Matrix<float> principal_components(const NormalizedRows& data, std::size_t count, const Executor& executor);

/// The rows on `count` principal axes, or as they are where that would not narrow them or `count` is 0.
Matrix<float> reduce_columns(const NormalizedRows& data, std::size_t count, const Executor& executor);

/// `reduce_columns` on the CPU, kept for further rows. A row's result depends on no other row.
class Projection {
 public:
  Projection(const NormalizedRows& data, std::size_t count, const Executor& executor);

  /// How many the rows must have.
  std::size_t columns() const { return frame_.columns(); }
  Matrix<float> apply(const DataView& rows, const Executor& executor) const;

 private:
  NormalizedRows frame_;
  bool sparse_route_;
  /// 0 where the rows keep their columns.
  std::size_t count_;
  Matrix<float> axes_;
};

struct EigenPairs {
  /// Ascending.
  std::vector<double> values;
  /// In its columns.
  Matrix<double> vectors;
};

/// Of a x = value b x, for small symmetric matrices. b is positive definite, and x b x is 1.
EigenPairs generalized_eigenpairs(Matrix<double> a, Matrix<double> b);

}  // namespace lanewise
