// The points go to the device once. An iteration reads back four numbers, unless a cluster is empty, or
// weights or the cosine have the host finish the centres.
#include "blocks/gpu_arrays.hpp"
#include "blocks/gpu_centers.hpp"
#include "blocks/gpu_distances.hpp"
#include "kmeans/lloyd.hpp"

namespace lanewise {
namespace gpu {
namespace {

constexpr Program kmeans_kernels{
    "kmeans.cl",
#include "embedded/kmeans.cl.inc"
};

template <class T>
Buffer<T> read_column(const Array<T>& column) {
  const Matrix<T> values = column.read();
  return {values.values().begin(), values.values().end()};
}

class GpuSeeding final : public SeedingSteps {
 public:
  GpuSeeding(const Points& points, const Executor& executor)
      : device_(*executor.device()),
        points_(device_, points.load_all(executor)),
        weights_(device_, points.rows()),
        distances_(device_, points.rows()),
        masses_(device_, points.rows()),
        group_sums_(device_, items(points.rows()).count) {
    std::vector<float> weights(points.rows());
    for (std::size_t row = 0; row < weights.size(); ++row)
      weights[row] = static_cast<float>(points.weight(row));
    weights_.write(weights);
  }

  void weigh(const Matrix<float>& centers) override {
    distances_with_ = find_nearest(points_, Floats(device_, centers)).squared_distance;
    adopt(0);
  }

  std::optional<PerTrial<std::uint32_t>> draw(const PerTrial<double>& shares) override {
    const std::vector<float> narrow(shares.begin(), shares.end());
    Indices drawn(device_, trials);
    device_.launch(kmeans_kernels, "draw_rows", {trials}, masses_, masses_.size(), group_sums_,
                   group_sums_.size(), Floats(device_, narrow), drawn);
    PerTrial<std::uint32_t> rows;
    std::ranges::copy(read_column(drawn), rows.begin());
    return std::ranges::count(rows, UINT32_MAX) > 0 ? std::nullopt : std::optional(rows);
  }

  PerTrial<double> try_rows(const PerTrial<std::uint32_t>& rows) override {
    distances_with_ = {};
    distances_with_ = capped_distances(points_, take_rows(points_, Indices(device_, rows)), distances_);
    Floats masses(device_, points_.rows(), trials);
    device_.launch(kmeans_kernels, "weigh_rows", items(masses.size()), distances_with_, points_.rows(),
                   trials, weights_, masses);
    PerTrial<double> totals;
    std::ranges::copy(read_column(reduce(masses, Reduction::sum)), totals.begin());
    return totals;
  }

  void adopt(std::size_t trial) override {
    device_.launch(kmeans_kernels, "adopt_distances", items(masses_.size()), distances_with_,
                   distances_with_.columns(), trial, masses_.size(), weights_, distances_, masses_,
                   group_sums_);
  }

 private:
  Device& device_;
  Floats points_, weights_, distances_, masses_, group_sums_, distances_with_;
};

class GpuLloyd final : public LloydSteps {
 public:
  GpuLloyd(const Points& points, const Executor& executor)
      : host_points_(points), device_(*executor.device()), points_(device_, points.load_all(executor)) {
    if (!points.has_weights() && !points.is_spherical()) return;
    Matrix<float> weighted(points.rows(), points.columns() + 1, 1.0F);
    points.load(0, points.rows(), weighted[0], weighted.columns());
    for (std::size_t row = 0; row < points.rows(); ++row) {
      for (float& value : std::span(weighted[row], weighted.columns()))
        value *= static_cast<float>(points.weight(row));
    }
    weighted_ = Floats(device_, weighted);
  }

  void start(Matrix<float> centers) override {
    centers_ = Floats(device_, centers);
    work_ = {};
    averaged_labels_ = filled(device_, points_.rows(), 1, 0U);
    assign(filled(device_, 1, 1, 0.0F));
  }

  Change iterate() override {
    if (has_empty_cluster_) refill();
    const Floats squared_move = weighted_.size() > 0
                                    ? move_through_host()
                                    : reduce(move_to_means(points_, groups_, centers_), Reduction::sum);
    averaged_labels_ = std::move(nearest_.place);
    return assign(squared_move);
  }

  Matrix<float> centers() const override { return centers_.read(); }
  Buffer<float> distances() override { return read_column(nearest_.squared_distance); }

  void collect(Clustering& result) override {
    result.centers = centers_.read();
    result.averaged = read_column(averaged_labels_);
    result.labels = read_column(nearest_.place);
  }

  Work work() const override { return work_; }

 private:
  Change assign(const Floats& squared_move) {
    const std::size_t rows = points_.rows(), k = centers_.rows();
    nearest_ = find_nearest(points_, centers_);
    work_ += distance_work(rows * k, rows, points_.columns());
    groups_ = Groups(nearest_.place, k);
    Floats terms(device_, std::max(rows, k), 4);
    device_.launch(kmeans_kernels, "tally", items(terms.rows()), nearest_.place, averaged_labels_, rows,
                   squared_move, groups_.starts, k, terms);
    const Buffer<float> totals = read_column(reduce(terms, Reduction::sum));
    has_empty_cluster_ = totals[2] > 0;
    return {totals[0], totals[1] > 0};
  }

  /// Rare, so the host does it.
  void refill() {
    Buffer<std::uint32_t> labels = read_column(nearest_.place);
    refill_empty_clusters(host_points_, labels, distances(), centers_.rows());
    nearest_.place.write(labels);
    groups_ = Groups(nearest_.place, centers_.rows());
  }

  Matrix<float> weighted_means() {
    Floats means = filled(device_, centers_.rows(), weighted_.columns(), 0.0F);
    move_to_means(weighted_, groups_, means);
    return means.read();
  }

  Floats move_through_host() {
    const std::size_t columns = points_.columns();
    Matrix<float> means = weighted_means(), centers = centers_.read();
    const auto is_weightless = [&](std::size_t j) { return means[j][columns] <= 0; };
    if (std::ranges::any_of(lanewise::all_indices(centers.rows()), is_weightless)) {
      refill();
      means = weighted_means();
    }
    float squared_move = 0;
    for (std::size_t j = 0; j < centers.rows(); ++j) {
      if (is_weightless(j)) continue;
      std::vector<double> mean(means[j], means[j] + columns);
      for (double& value : mean) value /= means[j][columns];
      const float move = host_points_.move_center(mean, centers[j]);
      squared_move += move * move;
    }
    centers_.write(centers.values());
    return filled(device_, 1, 1, squared_move);
  }

  const Points& host_points_;
  Device& device_;
  Floats points_;
  /// Each row times its weight, then the weight; the quotient of their means is the weighted mean.
  Floats weighted_;
  Floats centers_;
  Nearest nearest_;
  Groups groups_;
  Indices averaged_labels_;
  Work work_;
  bool has_empty_cluster_ = false;
};

}  // namespace
}  // namespace gpu

const KMeansBackEnd gpu_kmeans{
    [](const Points& points, const Executor& executor) -> std::unique_ptr<SeedingSteps> {
      return std::make_unique<gpu::GpuSeeding>(points, executor);
    },
    [](const Points& points, const Executor& executor) -> std::unique_ptr<LloydSteps> {
      return std::make_unique<gpu::GpuLloyd>(points, executor);
    }};

}  // namespace lanewise
