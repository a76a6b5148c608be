// k-means's driver, for callers that have already normalised their data.
#pragma once

#include "io/checkpoint.hpp"
#include "kmeans/steps.hpp"

namespace lanewise {

/// `start` stands in for `options.init`, and is empty if there is none; the points bring their own weights
/// and metric. No cluster of the result is empty.
Clustering cluster(const Points& points, Matrix<float> start, const KMeansOptions& options,
                   Executor& executor, Checkpoint checkpoint = {});

/// `kmeans` with the rows divided among the ranks. Only the first gets the labels.
KMeansResult kmeans(const DataView& data, const KMeansOptions& options, const Context& context, Ranks& ranks);

}  // namespace lanewise
