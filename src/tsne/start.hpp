// Where the points begin: a tiny copy of the first two principal components (Kobak and Berens, 2019).
#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/random.hpp"

namespace lanewise {

Matrix<float> starting_positions(const Matrix<float>& points, const Random& random, const Executor& executor);

}  // namespace lanewise
