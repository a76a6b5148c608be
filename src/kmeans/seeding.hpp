// Greedy k-means++ (Arthur and Vassilvitskii, 2007).
#pragma once

#include <cstddef>

#include "base/random.hpp"
#include "kmeans/steps.hpp"

namespace lanewise {

/// Adds rows to `centers`, which may be empty, until there are k or every row lies on one.
Matrix<float> seed_centers(KMeansSteps& steps, Matrix<float> centers, std::size_t k, const Random& random,
                           const Executor& executor);

Matrix<float> with_row(const Matrix<float>& matrix, const float* row);

}  // namespace lanewise
