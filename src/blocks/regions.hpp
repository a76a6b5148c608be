// Which rank should hold each row, so that most of a row's neighbours lie with it.
#pragma once

#include "base/executor.hpp"
#include "base/random.hpp"
#include "base/ranks.hpp"

namespace lanewise {

/// Equal rows get one rank, and ranks get about as many rows each unless many are equal.
Buffer<std::uint32_t> ranks_by_region(const Matrix<float>& points, const Share& share, const Random& random,
                                      const Executor& executor);

}  // namespace lanewise
