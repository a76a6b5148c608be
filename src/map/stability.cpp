#include "map/stability.hpp"

#include <cmath>
#include <map>

#include "kmeans/seeding.hpp"
#include "map/strata.hpp"

namespace lanewise {
namespace {

constexpr std::size_t resampled_rows = 4000;
constexpr std::size_t fewest_resampled = 10;

std::vector<double> best_matches(const Strata& sample, std::span<const std::uint32_t> found, std::size_t k) {
  std::vector<double> old_sizes(k), new_sizes(k), best(k);
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> overlaps;
  for (std::size_t i = 0; i < found.size(); ++i) {
    old_sizes[sample.clusters[i]] += sample.weights[i];
    new_sizes[found[i]] += sample.weights[i];
    overlaps[{sample.clusters[i], found[i]}] += sample.weights[i];
  }
  for (const auto& [pair, shared] : overlaps) {
    const auto [old, now] = pair;
    best[old] = std::max(best[old], shared / (old_sizes[old] + new_sizes[now] - shared));
  }
  return best;
}

std::pair<std::vector<double>, Work> cluster_again(const Matrix<float>& all, const Groups& clusters,
                                                   std::size_t starts, const Random& random,
                                                   const Executor& executor) {
  const Strata sample = sample_clusters(clusters, resampled_rows, fewest_resampled, random.stream(0));
  // A small table is in every sample whole, so it is varied by random weights (Rubin's bootstrap, 1981), as
  // far as the sampling has not varied it.
  std::vector<double> weights = sample.weights;
  for (std::size_t i = 0; i < weights.size(); ++i)
    weights[i] += std::sqrt(weights[i]) * (-std::log1p(-random.stream(1).uniform(i)) - 1);
  const Matrix<float> rows = take_rows(all, sample.rows);
  const Points points(rows, weights);
  Lloyd lloyd(points, cpu_kmeans, 50, 1e-3, executor);
  Clustering best;
  double least = 0;
  Work work;
  for (std::size_t start = 0; start < starts; ++start) {
    Clustering found =
        lloyd.run(seed_centers(points, cpu_kmeans, {}, clusters.size(), random.stream(2 + start), executor));
    work += found.work + seeding_work(points, clusters.size() - 1);
    const double inertia = points.inertia(found.centers, found.labels, executor);
    if (start == 0 || inertia < least) std::tie(best, least) = std::pair(std::move(found), inertia);
  }
  return {best_matches(sample, best.labels, clusters.size()), work};
}

}  // namespace

std::vector<double> measure_stability(const Matrix<float>& points, const Groups& clusters,
                                      const Random& random, const Executor& executor) {
  const std::size_t k = clusters.size(),
                    rows = std::min(points.rows(), resampled_rows + fewest_resampled * k);
  // Many clusters of many columns get fewer fits.
  const std::size_t fits = 200'000'000 / (rows * (points.columns() + 8) * k);
  const std::size_t runs = std::clamp<std::size_t>(fits, 2, 12),
                    starts = std::clamp<std::size_t>(fits / runs, 1, 3);
  std::vector<double> stability(k);
  for (const auto& [matches, work] : executor.map_chunks(runs, 1, [&](std::size_t run, std::size_t) {
         return cluster_again(points, clusters, starts, random.stream(run), executor);
       })) {
    Trace::count(work);
    for (std::size_t c = 0; c < k; ++c) stability[c] += matches[c];
  }
  for (double& sum : stability) sum = std::min(1.0, sum / static_cast<double>(runs));
  return stability;
}

}  // namespace lanewise
