// The points go to the device once. An iteration reads back four numbers, unless a cluster is empty.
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

class GpuSteps final : public KMeansSteps {
 public:
  GpuSteps(const Matrix<float>& points, Device& device)
      : host_points_(points),
        device_(device),
        points_(device, points),
        weights_(device, points.rows()),
        group_sums_(device, items(points.rows()).count) {}

  const Matrix<float>& points() const override { return host_points_; }

  void weigh(const Matrix<float>& centers) override {
    weights_with_ = find_nearest(points_, Floats(device_, centers)).squared_distance;
    adopt(0);
  }

  std::optional<PerTrial<std::uint32_t>> draw(const PerTrial<double>& shares) override {
    const std::vector<float> narrow(shares.begin(), shares.end());
    Indices drawn(device_, trials);
    device_.launch(kmeans_kernels, "draw_rows", {trials}, weights_, weights_.size(), group_sums_,
                   group_sums_.size(), Floats(device_, narrow), drawn);
    PerTrial<std::uint32_t> rows;
    std::ranges::copy(read_column(drawn), rows.begin());
    return std::ranges::count(rows, UINT32_MAX) > 0 ? std::nullopt : std::optional(rows);
  }

  PerTrial<double> try_rows(const PerTrial<std::uint32_t>& rows) override {
    weights_with_ = {};
    weights_with_ = capped_distances(points_, take_rows(points_, Indices(device_, rows)), weights_);
    PerTrial<double> totals;
    std::ranges::copy(read_column(reduce(weights_with_, Reduction::sum)), totals.begin());
    return totals;
  }

  void adopt(std::size_t trial) override {
    device_.launch(kmeans_kernels, "adopt_weights", items(weights_.size()), weights_with_,
                   weights_with_.columns(), trial, weights_.size(), weights_, group_sums_);
  }

  void start(Matrix<float> centers) override {
    weights_with_ = {};
    centers_ = Floats(device_, centers);
    averaged_labels_ = filled(device_, points_.rows(), 1, 0U);
    assign(filled(device_, 1, 1, 0.0F));
  }

  Change iterate() override {
    if (has_empty_cluster_) refill_empty_clusters();
    averaged_labels_ = std::move(nearest_.place);
    return assign(reduce(move_to_means(points_, groups_, centers_), Reduction::sum));
  }

  void collect(Clustering& result) override {
    result.centers = centers_.read();
    result.averaged = lanewise::Groups(read_column(averaged_labels_), centers_.rows());
    result.labels = read_column(nearest_.place);
  }

 private:
  Change assign(const Floats& squared_move) {
    const std::size_t rows = points_.rows(), k = centers_.rows();
    nearest_ = find_nearest(points_, centers_);
    groups_ = Groups(nearest_.place, k);
    Floats terms(device_, std::max(rows, k), 4);
    device_.launch(kmeans_kernels, "tally", items(terms.rows()), nearest_.squared_distance, nearest_.place,
                   averaged_labels_, rows, squared_move, groups_.starts, k, terms);
    const Buffer<float> totals = read_column(reduce(terms, Reduction::sum));
    has_empty_cluster_ = totals[3] > 0;
    return {totals[0], totals[1], totals[2] > 0};
  }

  /// Rare, so the host does it.
  void refill_empty_clusters() {
    lanewise::Nearest nearest{read_column(nearest_.place), read_column(nearest_.squared_distance)};
    group_without_empties(nearest, centers_.rows());
    nearest_.place.write(nearest.place);
    groups_ = Groups(nearest_.place, centers_.rows());
  }

  const Matrix<float>& host_points_;
  Device& device_;
  Floats points_;
  Floats weights_;
  Floats group_sums_;
  Floats weights_with_;
  Floats centers_;
  Nearest nearest_;
  Groups groups_;
  Indices averaged_labels_;
  bool has_empty_cluster_ = false;
};

}  // namespace
}  // namespace gpu

std::unique_ptr<KMeansSteps> make_gpu_steps(const Matrix<float>& points, const Executor& executor) {
  return std::make_unique<gpu::GpuSteps>(points, *executor.device());
}

}  // namespace lanewise
