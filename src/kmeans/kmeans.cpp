#include "lanewise/kmeans.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/view.hpp"
#include "blocks/normalize.hpp"
#include "gpu/choose.hpp"
#include "kmeans/choose_k.hpp"
#include "kmeans/cluster.hpp"
#include "kmeans/seeding.hpp"

namespace lanewise {
namespace {

/// Small problems get several starts, which cost nothing that a user would notice.
std::size_t starts_for(const Matrix<float>& points, std::size_t k) {
  return std::clamp<std::size_t>(20'000'000 / (points.rows() * (points.columns() + 8) * k), 1, 10);
}

/// Drops empty clusters and, if asked, numbers the rest from largest to smallest.
void renumber(Clustering& clustering, bool by_size) {
  const Groups groups(clustering.labels, clustering.centers.rows());
  auto kept = all_indices(groups.size());
  std::erase_if(kept, [&](std::uint32_t c) { return groups[c].empty(); });
  if (by_size) {
    std::ranges::sort(kept, {},
                      [&](std::uint32_t c) { return std::pair(-std::ssize(groups[c]), groups[c][0]); });
  }
  Buffer<std::uint32_t> averaged(clustering.labels.size(), static_cast<std::uint32_t>(kept.size()));
  for (std::uint32_t c = 0; c < kept.size(); ++c) {
    for (const std::uint32_t row : groups[kept[c]]) clustering.labels[row] = c;
    for (const std::uint32_t row : clustering.averaged[kept[c]]) averaged[row] = c;
  }
  clustering.averaged = Groups(averaged, kept.size() + 1);
  clustering.centers = take_rows(clustering.centers, kept);
}

/// The centres again, in float64 from the caller's own numbers.
std::vector<double> exact_centers(const MatrixView& data, const Clustering& clustering,
                                  const NormalizedRows& frame, const Executor& executor) {
  std::vector<double> centers(clustering.centers.values().size());
  executor.parallel_for(clustering.centers.rows(), 1, [&](std::size_t k, std::size_t) {
    double* center = centers.data() + k * data.columns;
    const auto rows = clustering.averaged[k];
    for (std::size_t c = 0; c < data.columns; ++c)
      center[c] = frame.origin()[c] + clustering.centers[k][c] / frame.scale();
    if (rows.empty()) return;
    // Offsets from one member keep the mean of equal rows exact.
    read_row(data, rows[0], center);
    std::vector<double> row(data.columns), offsets(data.columns);
    const double share = 1 / static_cast<double>(rows.size());
    for (const std::uint32_t r : rows) {
      read_row(data, r, row.data());
      for (std::size_t c = 0; c < data.columns; ++c) offsets[c] += row[c] * share - center[c] * share;
    }
    for (std::size_t c = 0; c < data.columns; ++c) center[c] += offsets[c];
  });
  return centers;
}

double count_inertia(const MatrixView& data, const KMeansResult& result, const Executor& executor) {
  return executor.sum(data.rows, 1024, [&](std::size_t begin, std::size_t end) {
    std::vector<double> row(data.columns), sums(data.columns);
    for (std::size_t r = begin; r < end; ++r) {
      read_row(data, r, row.data());
      const double* center = result.centers.data() + result.labels[r] * data.columns;
      for (std::size_t c = 0; c < data.columns; ++c) sums[c] += (row[c] - center[c]) * (row[c] - center[c]);
    }
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  });
}

void check_init(const MatrixView& data, const KMeansOptions& options, const Executor& executor) {
  if (!options.init) return;
  check_matrix(*options.init, "kmeans: init", executor);
  const std::size_t k = options.k.value_or(options.init->rows);
  if (options.init->rows != k || options.init->columns != data.columns) {
    throw InputError(
        fmt::format("kmeans: the starting centres are {} x {}, but k = {} and the data need {} x {}",
                    options.init->rows, options.init->columns, k, k, data.columns));
  }
}

}  // namespace

Clustering cluster(const Matrix<float>& points, Matrix<float> start, const KMeansOptions& options,
                   Executor& executor) {
  if (options.k == 0U) throw InputError("kmeans: k must be at least 1");
  if (options.max_iterations == 0) throw InputError("kmeans: the iteration limit must be at least 1");
  if (!(options.tolerance >= 0)) throw InputError("kmeans: the tolerance must be 0 or more");
  const Random random(options.seed);
  const bool given = start.rows() > 0;
  executor.progress("clusters", 0);
  if (!given && !options.k)
    start = executor.timed("choose_k", [&] { return choose_centers(points, random, executor); });
  const std::size_t k = options.k.value_or(start.rows());
  const std::size_t seeded = std::min(k, points.rows());

  const auto make_steps = executor.device() != nullptr ? make_gpu_steps : make_cpu_steps;
  const auto steps = make_steps(points, executor);
  Clustering best;
  const std::size_t attempts = given ? 1 : starts_for(points, seeded);
  for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
    executor.progress("clusters", static_cast<double>(attempt + 1) / static_cast<double>(attempts + 1));
    Matrix<float> centers = attempt == 0 && start.rows() > 0 ? start : executor.timed("seeding", [&] {
      return seed_centers(*steps, {}, seeded, random.stream(2 + attempt), executor);
    });
    Clustering found = executor.timed("lloyd", [&] {
      return run_lloyd(*steps, std::move(centers), options.max_iterations, options.tolerance, executor);
    });
    if (attempt == 0 || found.inertia < best.inertia) best = std::move(found);
  }
  renumber(best, !given);
  if (best.centers.rows() < k) {
    executor.note(fmt::format("Only {} of the {} clusters exist{}.", best.centers.rows(), k,
                              best.inertia == 0 ? ": the data has no more distinct rows" : ""));
  }
  if (!best.converged) {
    executor.note(fmt::format("k-means had not converged after {} iterations.", best.iterations));
  }
  return best;
}

namespace {

KMeansResult run_kmeans(const MatrixView& data, const KMeansOptions& options, Executor& executor) {
  check_matrix(data, "kmeans", executor);
  check_init(data, options, executor);
  const NormalizedRows frame(data, false, executor);
  const Matrix<float> points = executor.timed("normalize", [&] { return frame.load_all(executor); });
  const Clustering clustering =
      cluster(points, options.init ? frame.convert(*options.init) : Matrix<float>(), options, executor);

  KMeansResult result;
  result.k = clustering.centers.rows();
  result.labels.assign(clustering.labels.begin(), clustering.labels.end());
  result.iterations = clustering.iterations;
  executor.timed("recount", [&] {
    result.centers = exact_centers(data, clustering, frame, executor);
    result.inertia = count_inertia(data, result, executor);
  });
  if (std::isinf(result.inertia))
    executor.note("The inertia is too large for float64; the clusters are unaffected.");
  result.report = executor.report();
  return result;
}

}  // namespace

KMeansResult kmeans(const MatrixView& data, const KMeansOptions& options, const Context& context) {
  // Below this many terms an iteration, the CPU is done in about the time that a GPU takes to start.
  constexpr double fewest_terms_for_gpu = 1e9;
  constexpr std::size_t usual_k = 10;
  const std::size_t k = options.k.value_or(options.init ? options.init->rows : usual_k);
  const double terms =
      static_cast<double>(data.rows * data.columns) * static_cast<double>(std::min(k, data.rows));
  KMeansResult result;
  gpu::run_on_device(context, terms >= fewest_terms_for_gpu,
                     [&](Executor& executor) { result = run_kmeans(data, options, executor); });
  return result;
}

}  // namespace lanewise
