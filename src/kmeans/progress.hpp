// How far k-means has come through its starts, and that in a checkpoint.
#pragma once

#include "io/checkpoint.hpp"
#include "kmeans/lloyd.hpp"

namespace lanewise {

struct KMeansProgress {
  std::size_t attempt = 0;
  /// Of the attempts before this one, and its inertia.
  Clustering best;
  double least = 0;

  void save(const Matrix<float>& centers, Lloyd::Stand stand, Ranks& ranks, Checkpoint& checkpoint) const;
  /// Returns where the attempt stands, and fills in its k centres.
  Lloyd::Stand resume(const Checkpoint& checkpoint, const Share& share, Matrix<float>& centers);
};

Checkpoint open_kmeans_checkpoint(const DataView& data, const KMeansOptions& options, Ranks& ranks,
                                  Executor& executor);

}  // namespace lanewise
