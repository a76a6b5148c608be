#include "kmeans/lloyd.hpp"

#include <algorithm>

#include "kmeans/sums.hpp"

namespace lanewise {
namespace {

/// The weighted sum of squared distances to the mean.
double total_scatter(const Points& points, const Executor& executor) {
  const Buffer<std::uint32_t> labels(points.rows(), 0);
  RunningMeans means(points, 1, executor);
  means.update(labels);
  Matrix<float> mean(1, points.columns(), 0.0F);
  means.move(mean);
  return points.inertia(mean, labels, executor);
}

}  // namespace

std::vector<std::uint32_t> refill_empty_clusters(const Points& points, std::span<std::uint32_t> labels,
                                                 std::span<const float> distances, std::size_t k) {
  std::vector<std::size_t> sizes(k);
  std::vector<std::uint32_t> rows, moved;
  for (std::uint32_t row = 0; row < labels.size(); ++row) {
    if (points.weight(row) == 0) continue;
    ++sizes[labels[row]];
    if (distances[row] > 0) rows.push_back(row);
  }
  points.ranks().add_up(std::span(sizes));
  // At most one row of each cluster is passed over.
  const auto last = rows.begin() + static_cast<std::ptrdiff_t>(std::min(k, rows.size()));
  std::ranges::partial_sort(rows, last, {},
                            [&](std::uint32_t row) { return std::pair(-distances[row], row); });
  struct Far {
    float distance;
    std::uint32_t row, label;
  };
  const Share& share = points.share();
  std::vector<Far> own;
  for (const std::uint32_t row : std::span(rows.begin(), last))
    own.push_back({distances[row], static_cast<std::uint32_t>(share.first + row), labels[row]});
  Buffer<Far> farthest = points.ranks().gather(own);
  std::ranges::stable_sort(farthest, std::greater(), &Far::distance);
  auto empty = std::ranges::find(sizes, 0);
  for (auto far = farthest.begin(); far != farthest.end() && empty != sizes.end(); ++far) {
    if (sizes[far->label] == 1) continue;
    --sizes[far->label];
    if (share.has(far->row))
      labels[moved.emplace_back(far->row - share.first)] = static_cast<std::uint32_t>(empty - sizes.begin());
    empty = std::find(empty + 1, sizes.end(), 0);
  }
  return moved;
}

Lloyd::Lloyd(const Points& points, const KMeansBackEnd& back_end, std::size_t max_iterations,
             double tolerance, const Executor& executor)
    : points_(points),
      executor_(executor),
      max_iterations_(max_iterations),
      tolerance_(tolerance / points.total_weight() / static_cast<double>(points.columns())),
      scatter_(tolerance > 0 ? total_scatter(points, executor) : 0),
      steps_(back_end.lloyd(points, executor)) {}

Clustering Lloyd::run(Matrix<float> centers, Stand from, const std::function<void(Stand)>& between) {
  Clustering result;
  result.iterations = from.iterations;
  double scale = from.scale;
  steps_->start(std::move(centers));
  while (result.iterations < max_iterations_ && !result.converged) {
    executor_.check_cancelled();
    const LloydSteps::Change change = steps_->iterate();
    ++result.iterations;
    // By the whole data's scatter alone, one far outlier would end the run at once. The inertia costs a pass
    // and only falls, so it is counted only when the run would otherwise end.
    if (change.any_label && change.squared_move <= tolerance_ * scale)
      scale = std::min(scale, 100 * points_.weighted_sum(steps_->distances(), executor_));
    result.converged = !change.any_label || change.squared_move <= tolerance_ * scale;
    if (between && !result.converged && result.iterations < max_iterations_)
      between({result.iterations, scale});
  }
  steps_->collect(result);
  result.work = work();
  return result;
}

Buffer<float> Lloyd::distances_to(Matrix<float> centers) {
  steps_->start(std::move(centers));
  return steps_->distances();
}

}  // namespace lanewise
