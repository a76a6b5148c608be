// Greedy k-means++ (Arthur and Vassilvitskii, 2007).
#pragma once

#include <cstddef>

#include "base/random.hpp"
#include "kmeans/lloyd.hpp"

namespace lanewise {

/// Adds rows to `centers`, which may be empty, until there are k or every row lies on one.
Matrix<float> seed_centers(const Points& points, const KMeansBackEnd& back_end, Matrix<float> centers,
                           std::size_t k, const Random& random, const Executor& executor);

/// Of so many centres added by `seed_centers`.
inline Work seeding_work(const Points& points, std::size_t added) {
  return points.work_of_pass(added * SeedingSteps::trials);
}

/// The same from nothing, and counted. Each centre would cost a pass over the data, so many rows are first
/// reduced to a weighted sample that favours those far from the crowd (after Bachem, Lucic and Krause, 2018).
Matrix<float> seed_quickly(const Points& points, const KMeansBackEnd& back_end, Lloyd& lloyd, std::size_t k,
                           const Random& random, const Executor& executor);

Matrix<float> with_row(const Matrix<float>& matrix, const float* row);

}  // namespace lanewise
