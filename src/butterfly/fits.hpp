// Each kind's fit to a matrix of outputs x inputs, whose largest value is about 1. Some overwrite it.
#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "butterfly/shape.hpp"

namespace lanewise::butterfly {

std::vector<double> fit_levels(const LayerShape& shape, Matrix<double>& matrix, const Executor& executor);
std::vector<double> fit_monarch(const LayerShape& shape, const Matrix<double>& matrix,
                                const Executor& executor);
/// For lowrank and pixelfly.
std::vector<double> fit_low_rank(const LayerShape& shape, Matrix<double>& matrix, std::uint64_t seed,
                                 const Executor& executor);

}  // namespace lanewise::butterfly
