// Choosing the number of clusters by silhouette (Rousseeuw, 1987), on a sample of the rows.
#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/random.hpp"

namespace lanewise {

/// Starting centres for the chosen k. Notes the choice and its evidence.
Matrix<float> choose_centers(const Matrix<float>& points, const Random& random, Executor& executor);

}  // namespace lanewise
