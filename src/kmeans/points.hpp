// What k-means clusters: the caller's rows, read where they lie, and their weights.
#pragma once

#include <span>

#include "blocks/normalize.hpp"
#include "lanewise/kmeans.hpp"

namespace lanewise {

class Points : public NormalizedRows {
 public:
  /// The weights are those of all ranks' rows, and so are all totals below.
  explicit Points(NormalizedRows rows, std::span<const double> weights = {},
                  Metric metric = Metric::euclidean);
  explicit Points(const Matrix<float>& points, std::span<const double> weights = {})
      : Points(NormalizedRows(points), weights) {}

  bool is_sparse() const { return data().sparse() != nullptr; }
  bool has_weights() const { return !weights_.empty(); }
  /// In units of the heaviest, so that no sum of them overflows.
  double weight(std::size_t row) const { return weight_anywhere(share().first + row); }
  double weight_anywhere(std::size_t row) const { return weights_.empty() ? 1 : weights_[row] / heaviest_; }
  double heaviest() const { return heaviest_; }
  double total_weight() const { return total_weight_; }

  /// Of so many distances to centres, for which so many rows are read.
  Work work_of(std::size_t distances, std::size_t rows_read) const;
  Work work_of_pass(std::size_t centers) const { return work_of(rows() * centers, rows()); }

  bool is_spherical() const { return metric_ == Metric::cosine; }
  /// Moves a centre to a mean, which for the cosine is first scaled to length 1. Returns how far, rounded up.
  float move_center(std::span<double> mean, float* center) const;

  /// Each row's squared distance to the centre with its label.
  Buffer<float> distances_to_own(const Matrix<float>& centers, std::span<const std::uint32_t> labels,
                                 const Executor& executor) const;
  double weighted_sum(std::span<const float> values, const Executor& executor) const;
  double inertia(const Matrix<float>& centers, std::span<const std::uint32_t> labels,
                 const Executor& executor) const {
    return weighted_sum(distances_to_own(centers, labels, executor), executor);
  }
  double in_callers_units(double inertia) const { return inertia / scale() / scale() * heaviest_; }

 private:
  std::span<const double> weights_;
  Metric metric_;
  double heaviest_ = 1;
  double total_weight_;
};

/// In float64.
std::vector<double> squared_lengths(const Matrix<float>& centers);

}  // namespace lanewise
