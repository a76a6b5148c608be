// Lloyd's algorithm.
#pragma once

#include "kmeans/steps.hpp"

namespace lanewise {

Clustering run_lloyd(KMeansSteps& steps, Matrix<float> centers, std::size_t max_iterations, double tolerance,
                     const Executor& executor);

/// Gives each empty cluster the row that is farthest from its centre and not alone there.
Groups group_without_empties(Nearest& nearest, std::size_t k);

}  // namespace lanewise
