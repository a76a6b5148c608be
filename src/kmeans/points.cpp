#include "kmeans/points.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/view.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kmeans/points.cpp"
#include <hwy/foreach_target.h>

#include "kmeans/difference-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

void own_distances_kernel(const Matrix<float>& rows, const Matrix<float>& centers,
                          const std::uint32_t* labels, float* out) {
  for (std::size_t i = 0; i < rows.rows(); ++i)
    out[i] = squared_difference(rows[i], centers[labels[i]], rows.columns());
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(own_distances_kernel);

Points::Points(NormalizedRows rows, std::span<const double> weights, Metric metric)
    : NormalizedRows(std::move(rows)),
      weights_(weights),
      metric_(metric),
      total_weight_(static_cast<double>(share().all)) {
  if (weights.empty()) return;
  heaviest_ = std::ranges::max(weights);
  total_weight_ = 0;
  for (std::size_t row = 0; row < weights.size(); ++row) total_weight_ += weight_anywhere(row);
}

Work Points::work_of(std::size_t distances, std::size_t rows_read) const {
  const auto times_a_row = [&](std::size_t count, std::size_t of_all_rows) {
    return static_cast<double>(count) * static_cast<double>(of_all_rows) / static_cast<double>(rows());
  };
  return {2 * times_a_row(distances, stored_cells(data())), times_a_row(rows_read, stored_bytes(data()))};
}

float Points::move_center(std::span<double> mean, float* center) const {
  double squares = 0, squared_move = 0;
  for (std::size_t c = 0; c < mean.size() && is_spherical(); ++c)
    squares += std::pow(origin()[c] + mean[c] / scale(), 2);
  const double length = std::sqrt(squares);
  for (std::size_t c = 0; c < mean.size(); ++c) {
    if (length > 0) mean[c] = ((origin()[c] + mean[c] / scale()) / length - origin()[c]) * scale();
    const double before = std::exchange(center[c], static_cast<float>(mean[c]));
    squared_move += (center[c] - before) * (center[c] - before);
  }
  return static_cast<float>(std::sqrt(squared_move) * (1 + 1e-6));
}

Buffer<float> Points::distances_to_own(const Matrix<float>& centers, std::span<const std::uint32_t> labels,
                                       const Executor& executor) const {
  Buffer<float> distances(rows());
  if (!is_sparse()) {
    executor.parallel_for(rows(), ceil_div(1 << 14, columns()), [&](std::size_t begin, std::size_t end) {
      Matrix<float> block(end - begin, columns());
      load(begin, end, block[0], columns());
      HWY_DYNAMIC_DISPATCH(own_distances_kernel)(block, centers, &labels[begin], &distances[begin]);
    });
    return distances;
  }
  const std::vector<double> lengths = squared_lengths(centers);
  executor.parallel_for(rows(), 256, [&](std::size_t begin, std::size_t end) {
    std::vector<SparseEntry> entries;
    for (std::size_t row = begin; row < end; ++row) {
      load_entries(row, entries);
      double listed = 0, covered = 0;
      for (const auto [c, value] : entries) {
        const double center = centers[labels[row]][c];
        listed += (value - center) * (value - center);
        covered += center * center;
      }
      // What is left of the centre's length counts only where it is more than rounding.
      const double rest = lengths[labels[row]] - covered;
      distances[row] = static_cast<float>(listed + (rest > 1e-14 * covered ? rest : 0));
    }
  });
  return distances;
}

double Points::weighted_sum(std::span<const float> values, const Executor& executor) const {
  return ranks().sum(executor.sum(rows(), 1 << 15, [&](std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t row = begin; row < end; ++row) sum += weight(row) * values[row];
    return sum;
  }));
}

std::vector<double> squared_lengths(const Matrix<float>& centers) {
  std::vector<double> lengths(centers.rows());
  for (std::size_t j = 0; j < centers.rows(); ++j) {
    lengths[j] =
        std::accumulate(centers[j], centers[j + 1], 0.0, [](double sum, double v) { return sum + v * v; });
  }
  return lengths;
}

}  // namespace lanewise
#endif
