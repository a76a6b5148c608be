#include <algorithm>
#include <numeric>

#include "blocks/centers.hpp"
#include "kmeans/lloyd.hpp"

namespace lanewise {
namespace {

double squared_change(const Matrix<float>& a, const Matrix<float>& b) {
  return std::inner_product(a.values().begin(), a.values().end(), b.values().begin(), 0.0, std::plus(),
                            [](double x, double y) { return (x - y) * (x - y); });
}

class CpuSteps final : public KMeansSteps {
 public:
  CpuSteps(const Matrix<float>& points, const Executor& executor) : points_(points), executor_(executor) {}

  const Matrix<float>& points() const override { return points_; }

  void weigh(const Matrix<float>& centers) override {
    weights_ = find_nearest(points_, Panels(centers), executor_).squared_distance;
    weights_with_ = Matrix<float>(points_.rows(), trials);
  }

  std::optional<PerTrial<std::uint32_t>> draw(const PerTrial<double>& shares) override {
    Buffer<double> running(weights_.size());
    double total = 0;
    for (std::size_t i = 0; i < weights_.size(); ++i) running[i] = total += weights_[i];
    if (total == 0) return std::nullopt;
    PerTrial<std::uint32_t> rows;
    for (std::size_t t = 0; t < trials; ++t)
      rows[t] = std::ranges::lower_bound(running, shares[t] * total) - running.begin();
    return rows;
  }

  PerTrial<double> try_rows(const PerTrial<std::uint32_t>& rows) override {
    const Panels panel(points_, rows);
    const auto parts = executor_.map_chunks(points_.rows(), 1024, [&](std::size_t begin, std::size_t end) {
      const Matrix<float> distances = squared_distances(points_, begin, end, panel);
      PerTrial<float> sums{};
      for (std::size_t i = begin; i < end; ++i) {
        PerTrial<float> lower;
        for (std::size_t t = 0; t < trials; ++t)
          sums[t] += lower[t] = std::min(weights_[i], distances[i - begin][t]);
        std::ranges::copy(lower, weights_with_[i]);
      }
      return sums;
    });
    PerTrial<double> totals{};
    for (const auto& sums : parts) {
      for (std::size_t t = 0; t < trials; ++t) totals[t] += sums[t];
    }
    return totals;
  }

  void adopt(std::size_t trial) override {
    for (std::size_t i = 0; i < weights_.size(); ++i) weights_[i] = weights_with_[i][trial];
  }

  void start(Matrix<float> centers) override {
    weights_with_ = {};
    centers_ = std::move(centers);
    nearest_ = find_nearest(points_, Panels(centers_), executor_);
  }

  Change iterate() override {
    const Matrix<float> before = centers_;
    averaged_ = group_without_empties(nearest_, centers_.rows());
    move_to_means(points_, averaged_, centers_, executor_);
    const Buffer<std::uint32_t> labels_before = std::move(nearest_.place);
    nearest_ = find_nearest(points_, Panels(centers_), executor_);
    return {std::accumulate(nearest_.squared_distance.begin(), nearest_.squared_distance.end(), 0.0),
            squared_change(before, centers_), nearest_.place != labels_before};
  }

  void collect(Clustering& result) override {
    result.centers = std::move(centers_);
    result.averaged = std::move(averaged_);
    result.labels = std::move(nearest_.place);
  }

 private:
  const Matrix<float>& points_;
  const Executor& executor_;
  Buffer<float> weights_;
  Matrix<float> weights_with_;
  Matrix<float> centers_;
  Nearest nearest_;
  Groups averaged_;
};

}  // namespace

std::unique_ptr<KMeansSteps> make_cpu_steps(const Matrix<float>& points, const Executor& executor) {
  return std::make_unique<CpuSteps>(points, executor);
}

}  // namespace lanewise
