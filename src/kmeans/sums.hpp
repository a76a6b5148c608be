// Sums of rows by cluster, in float64, that do not depend on the number of threads.
#pragma once

#include <functional>
#include <span>

#include "kmeans/points.hpp"

namespace lanewise {

/// One table of sums for each fixed slice of the rows. Where large tables leave too few slices for the
/// threads, several share one, each taking its own clusters.
class SlicedSums {
 public:
  struct Part {
    std::size_t begin, end;
    std::size_t first_cluster, clusters;
    Matrix<double>& sums;

    bool has(std::uint32_t cluster) const { return cluster - first_cluster < clusters; }
  };

  SlicedSums(std::size_t rows, std::size_t k, std::size_t width);

  void for_each_part(const std::function<void(const Part&)>& body, const Executor& executor);
  /// Until the next parts are done, `total` is then over all ranks.
  void join(Ranks& ranks);
  /// From column `first` on.
  std::vector<double> total(std::size_t cluster, std::size_t first = 0) const;

 private:
  std::size_t rows_;
  std::vector<Matrix<double>> slices_;
  Matrix<double> joined_;
};

/// The update half of Lloyd's algorithm. Only rows that change cluster are read.
class RunningMeans {
 public:
  RunningMeans(const Points& points, std::size_t k, const Executor& executor);

  void update(std::span<const std::uint32_t> labels);
  /// Those of the last update.
  Buffer<std::uint32_t>& labels() { return labels_; }
  /// Whether some cluster has no weight.
  bool has_empty() const;
  /// The centre of such a cluster stays. Returns how far each went, rounded up.
  std::vector<float> move(Matrix<float>& centers) const;

 private:
  void apply(std::span<const std::uint32_t> labels);

  const Points& points_;
  const Executor& executor_;
  std::size_t k_;
  SlicedSums sums_;
  Buffer<std::uint32_t> labels_;
};

}  // namespace lanewise
