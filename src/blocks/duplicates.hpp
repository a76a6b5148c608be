// Finding the rows that are copies of an earlier one.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace lanewise {

struct DistinctRows {
  /// The first row with each value, ascending.
  std::vector<std::uint32_t> firsts;
  /// For every row, the place of its value in `firsts`.
  std::vector<std::uint32_t> place;
};

DistinctRows find_distinct_rows(const Matrix<float>& points, const Executor& executor);

}  // namespace lanewise
