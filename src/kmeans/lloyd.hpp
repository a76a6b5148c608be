// Lloyd's algorithm.
#pragma once

#include "kmeans/steps.hpp"

namespace lanewise {

class Lloyd {
 public:
  Lloyd(const Points& points, const KMeansBackEnd& back_end, std::size_t max_iterations, double tolerance,
        const Executor& executor);

  /// With the centres, all that a run needs to go on.
  struct Stand {
    std::size_t iterations;
    double scale;
  };

  Clustering run(Matrix<float> centers) { return run(std::move(centers), first_stand(), {}); }
  /// `between` is called after each iteration but the last.
  Clustering run(Matrix<float> centers, Stand from, const std::function<void(Stand)>& between);
  Stand first_stand() const { return {0, scatter_}; }
  /// During a run.
  Matrix<float> centers() const { return steps_->centers(); }
  /// Each row's squared distance to the nearest of these.
  Buffer<float> distances_to(Matrix<float> centers);
  /// Of the last of these calls.
  Work work() const { return steps_->work(); }

 private:
  const Points& points_;
  const Executor& executor_;
  std::size_t max_iterations_;
  /// As a share of `scatter_`, the sum of squared distances to the mean.
  double tolerance_;
  double scatter_;
  std::unique_ptr<LloydSteps> steps_;
};

/// Gives each cluster with no weight the row that is farthest from its centre and not alone there. Returns
/// those rows.
std::vector<std::uint32_t> refill_empty_clusters(const Points& points, std::span<std::uint32_t> labels,
                                                 std::span<const float> distances, std::size_t k);

}  // namespace lanewise
