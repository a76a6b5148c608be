#include "lanewise/kmeans.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/view.hpp"
#include "blocks/check.hpp"
#include "gpu/choose.hpp"
#include "kmeans/assigner.hpp"
#include "kmeans/cluster.hpp"
#include "kmeans/progress.hpp"
#include "kmeans/recount.hpp"
#include "kmeans/targets.hpp"

namespace lanewise {
namespace {

void check_arguments(const DataView& data, const Share& share, const KMeansOptions& options,
                     const Executor& executor) {
  check_matrix(data, share, "kmeans", executor);
  check_weights(options.weights, data.rows(), "kmeans");
  if (!options.init) return;
  check_matrix(*options.init, "kmeans: centres", executor);
  const std::size_t k = options.k.value_or(options.init->rows);
  if (options.init->rows != k || options.init->columns != data.columns()) {
    throw InputError(fmt::format("kmeans: the centres are {} x {}, but k = {} and the data need {} x {}",
                                 options.init->rows, options.init->columns, k, k, data.columns()));
  }
}

/// Dense rows take the centres' frame, so that each one's answer does not depend on the others.
NormalizedRows frame_for(const DataView& data, const KMeansOptions& options, const Executor& executor) {
  check_arguments(data, Share(data.rows()), options, executor);
  if (!options.init) throw InputError("kmeans: no centres were given");
  const bool by_centers = data.dense() != nullptr && options.init->rows > 1;
  return NormalizedRows(by_centers ? *options.init : data, options.metric == Metric::cosine, executor)
      .with_data(data);
}

/// From here on, a coordinate may have been pulled in to fit float32.
constexpr float far_squared = NormalizedRows::farthest * NormalizedRows::farthest / 100;

void measure_plainly(const NormalizedRows& points, std::uint32_t row, const NormalizedRows& centers,
                     double* distances) {
  std::vector<double> values(points.columns()), center(values.size());
  points.read({&row, 1}, values.data());
  for (std::uint32_t j = 0; j < centers.rows(); ++j) {
    centers.read({&j, 1}, center.data());
    distances[j] = 0;
    for (std::size_t c = 0; c < values.size(); ++c)
      distances[j] = std::hypot(distances[j], values[c] - center[c]);
  }
}

KMeansResult run_kmeans(const DataView& data, const KMeansOptions& options, Ranks& ranks,
                        Executor& executor) {
  const Points points = executor.timed("normalize", [&] {
    const Share share = Share::of_all(data.rows(), ranks);
    check_arguments(data, share, options, executor);
    return Points(NormalizedRows::of_share(data, share, options.metric == Metric::cosine, executor),
                  options.weights, options.metric);
  });
  const Clustering clustering =
      cluster(points, options.init ? points.with_data(*options.init).load_all(executor) : Matrix<float>(),
              options, executor, open_kmeans_checkpoint(data, options, ranks, executor));

  KMeansResult result;
  result.k = clustering.centers.rows();
  result.iterations = clustering.iterations;
  executor.timed("recount", [&] {
    result.labels.assign(clustering.labels.begin(), clustering.labels.end());
    recount(points, clustering, result, executor);
    Trace::count_bytes((points.is_sparse() ? 1 : 2) * stored_bytes(points.data()));
    if (ranks.is_alone()) return;
    const auto all = ranks.gather_at_first(result.labels);
    result.labels.assign(all.begin(), all.end());
  });
  if (std::isinf(result.inertia))
    executor.note("The inertia is too large for float64; the clusters are unaffected.");
  result.report = executor.report();
  return result;
}

}  // namespace

KMeansResult kmeans(const DataView& data, const KMeansOptions& options, const Context& context) {
  return kmeans(data, options, context, Ranks::alone());
}

KMeansResult kmeans(const DataView& data, const KMeansOptions& options, const Context& context,
                    Ranks& ranks) {
  // Below this many terms an iteration, the CPU is done in about the time that a GPU takes to start.
  constexpr double fewest_terms_for_gpu = 1e10;
  constexpr std::size_t usual_k = 10;
  const std::size_t k = options.k.value_or(options.init ? options.init->rows : usual_k);
  const double terms =
      static_cast<double>(data.rows() * data.columns()) * static_cast<double>(std::min(k, data.rows()));
  if (data.sparse() != nullptr) gpu::require_cpu(context, "k-means of sparse data");
  if (!ranks.is_alone()) gpu::require_cpu(context, "k-means on several ranks");
  KMeansResult result;
  gpu::run_on_device(context, ranks.is_alone() && data.dense() != nullptr && terms >= fewest_terms_for_gpu,
                     [&](Executor& executor) { result = run_kmeans(data, options, ranks, executor); });
  return result;
}

KMeansResult assign_to_centers(const DataView& data, const MatrixView& given_centers,
                               const AssignOptions& options, const Context& context) {
  gpu::require_cpu(context, "assigning rows to centres");
  Executor executor(context);
  KMeansResult result;
  executor.timed("assign", [&] {
    const KMeansOptions start{.init = given_centers, .metric = options.metric, .weights = options.weights};
    const Points points(frame_for(data, start, executor), options.weights, options.metric);
    const NormalizedRows given = points.with_data(given_centers);
    const Matrix<float> centers = given.load_all(executor);
    Buffer<std::uint32_t> labels(points.rows());
    Trace::count(make_assigner(points, executor)->assign(centers, {}, labels) + points.work_of_pass(1));
    result.k = centers.rows();
    result.labels.assign(labels.begin(), labels.end());
    result.centers.resize(centers.values().size());
    given.read(all_indices(result.k), result.centers.data());
    result.inertia = points.is_sparse() ? points.in_callers_units(points.inertia(centers, labels, executor))
                                        : count_inertia(points, result, executor);
  });
  result.report = executor.report();
  return result;
}

std::vector<double> distances_to_centers(const DataView& data, const MatrixView& centers, Metric metric,
                                         const Context& context) {
  gpu::require_cpu(context, "measuring distances to centres");
  const Executor executor(context);
  const NormalizedRows points = frame_for(data, {.init = centers, .metric = metric}, executor);
  const Targets targets(points, points.with_data(centers).load_all(executor));
  std::vector<double> distances(points.rows() * centers.rows);
  executor.parallel_for(points.rows(), 64, [&](std::size_t begin, std::size_t end) {
    const Matrix<float> squared = targets.squared_distances(begin, end);
    for (std::size_t i = 0; i < squared.rows(); ++i) {
      std::transform(squared[i], squared[i] + centers.rows, &distances[(begin + i) * centers.rows],
                     [&](double value) { return std::sqrt(value) / points.scale(); });
      if (*std::max_element(squared[i], squared[i] + centers.rows) >= far_squared)
        measure_plainly(points, begin + i, points.with_data(centers), &distances[(begin + i) * centers.rows]);
    }
  });
  return distances;
}

}  // namespace lanewise
