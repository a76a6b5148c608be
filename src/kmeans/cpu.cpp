#include <algorithm>
#include <numeric>

#include "kmeans/assigner.hpp"
#include "kmeans/lloyd.hpp"
#include "kmeans/sums.hpp"
#include "kmeans/targets.hpp"

namespace lanewise {
namespace {

class CpuSeeding final : public SeedingSteps {
 public:
  CpuSeeding(const Points& points, const Executor& executor)
      : points_(points),
        executor_(executor),
        grain_(points.is_sparse() ? 256 : std::clamp<std::size_t>((1 << 15) / points.columns(), 16, 1024)),
        masses_(points.rows()),
        masses_with_(points.rows(), trials) {}

  void weigh(const Matrix<float>& centers) override {
    const Targets targets(points_, centers);
    executor_.parallel_for(points_.rows(), grain_, [&](std::size_t begin, std::size_t end) {
      const Matrix<float> distances = targets.squared_distances(begin, end);
      for (std::size_t i = 0; i < distances.rows(); ++i)
        masses_[begin + i] =
            weight(begin + i) * *std::min_element(distances[i], distances[i] + centers.rows());
    });
  }

  std::optional<PerTrial<std::uint32_t>> draw(const PerTrial<double>& shares) override {
    Buffer<double> running(masses_.size());
    double own = 0;
    for (std::size_t i = 0; i < masses_.size(); ++i) running[i] = own += masses_[i];
    Ranks& ranks = points_.ranks();
    const Buffer<double> parts = ranks.each(own);
    const double before = std::accumulate(parts.data(), &parts[ranks.rank()], 0.0),
                 total = std::accumulate(parts.begin(), parts.end(), 0.0);
    if (total == 0) return std::nullopt;
    PerTrial<std::uint32_t> rows{};
    for (std::size_t t = 0; t < trials; ++t) {
      const double wanted = shares[t] * total;
      if (wanted <= before || wanted > before + own) continue;
      const auto place = std::ranges::lower_bound(running, std::min(wanted - before, own));
      rows[t] = points_.share().first + (place - running.begin());
    }
    ranks.add_up(std::span<std::uint32_t>(rows));
    return rows;
  }

  PerTrial<double> try_rows(const PerTrial<std::uint32_t>& rows) override {
    const Targets targets(points_, points_.take_anywhere(rows));
    const auto parts = executor_.map_chunks(points_.rows(), grain_, [&](std::size_t begin, std::size_t end) {
      const Matrix<float> distances = targets.squared_distances(begin, end);
      PerTrial<float> sums{};
      for (std::size_t i = begin; i < end; ++i) {
        PerTrial<float> lower;
        const float factor = weight(i);
        for (std::size_t t = 0; t < trials; ++t)
          sums[t] += lower[t] = std::min(masses_[i], factor * distances[i - begin][t]);
        std::ranges::copy(lower, masses_with_[i]);
      }
      return sums;
    });
    PerTrial<double> totals{};
    for (const auto& sums : parts) {
      for (std::size_t t = 0; t < trials; ++t) totals[t] += sums[t];
    }
    points_.ranks().add_up(std::span<double>(totals));
    return totals;
  }

  void adopt(std::size_t trial) override {
    for (std::size_t i = 0; i < masses_.size(); ++i) masses_[i] = masses_with_[i][trial];
  }

 private:
  float weight(std::size_t row) const { return static_cast<float>(points_.weight(row)); }

  const Points& points_;
  const Executor& executor_;
  std::size_t grain_;
  Buffer<float> masses_;
  Matrix<float> masses_with_;
};

class CpuLloyd final : public LloydSteps {
 public:
  CpuLloyd(const Points& points, const Executor& executor) : points_(points), executor_(executor) {}

  void start(Matrix<float> centers) override {
    assigner_ = make_assigner(points_, executor_, centers.rows());
    centers_ = std::move(centers);
    labels_.resize(points_.rows());
    means_.reset();
    work_ = assigner_->assign(centers_, {}, labels_);
  }

  Change iterate() override {
    if (!means_) means_ = std::make_unique<RunningMeans>(points_, centers_.rows(), executor_);
    means_->update(labels_);
    if (means_->has_empty()) {
      for (const std::uint32_t row : refill_empty_clusters(points_, labels_, distances(), centers_.rows()))
        assigner_->forget(row);
      means_->update(labels_);
    }
    const std::vector<float> moves = means_->move(centers_);
    work_ += assigner_->assign(centers_, moves, labels_);
    return {std::inner_product(moves.begin(), moves.end(), moves.begin(), 0.0),
            points_.ranks().any(labels_ != means_->labels())};
  }

  Matrix<float> centers() const override { return centers_; }
  Buffer<float> distances() override { return points_.distances_to_own(centers_, labels_, executor_); }

  void collect(Clustering& result) override {
    result.centers = std::move(centers_);
    result.averaged = std::move(means_->labels());
    result.labels = std::move(labels_);
  }

  Work work() const override { return work_; }

 private:
  const Points& points_;
  const Executor& executor_;
  std::unique_ptr<Assigner> assigner_;
  std::unique_ptr<RunningMeans> means_;
  Matrix<float> centers_;
  Buffer<std::uint32_t> labels_;
  Work work_;
};

}  // namespace

const KMeansBackEnd cpu_kmeans{
    [](const Points& points, const Executor& executor) -> std::unique_ptr<SeedingSteps> {
      return std::make_unique<CpuSeeding>(points, executor);
    },
    [](const Points& points, const Executor& executor) -> std::unique_ptr<LloydSteps> {
      return std::make_unique<CpuLloyd>(points, executor);
    }};

}  // namespace lanewise
