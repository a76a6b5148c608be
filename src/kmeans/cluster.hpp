// k-means's driver, for callers that have already normalised their data.
#pragma once

#include "kmeans/lloyd.hpp"
#include "lanewise/kmeans.hpp"

namespace lanewise {

/// `start` stands in for `options.init`, and is empty if there is none. No cluster of the result is empty.
Clustering cluster(const Matrix<float>& points, Matrix<float> start, const KMeansOptions& options,
                   Executor& executor);

}  // namespace lanewise
