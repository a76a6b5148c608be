// Whether the rows fall into groups at all, or make one continuous cloud.
#pragma once

#include "base/indices.hpp"
#include "base/random.hpp"
#include "blocks/duplicates.hpp"

namespace lanewise {

/// More than a single straight cloud gives by chance.
constexpr double evidence_of_clusters = 5.5;

/// A log likelihood ratio for the rows' thinning out somewhere between two crowds. It depends on no one
/// clustering. The search ends early once it reaches `evidence_of_clusters`.
double separation_evidence(const Matrix<float>& points, const DistinctRows& distinct, const Random& random,
                           const Executor& executor);

/// Whether one of the clusters that are too small for that search lies far from all other rows.
bool has_remote_cluster(const Matrix<float>& points, const Matrix<float>& centers, const Groups& clusters,
                        const Executor& executor);

}  // namespace lanewise
