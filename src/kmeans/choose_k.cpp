#include "kmeans/choose_k.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/statistics.hpp"
#include "kmeans/between.hpp"
#include "kmeans/lloyd.hpp"
#include "kmeans/seeding.hpp"

namespace lanewise {
namespace {

constexpr std::size_t largest_k = 30;
constexpr std::size_t sample_rows = 5000;
constexpr std::size_t judged_rows = 1500;
constexpr std::size_t most_outlier_clusters = 10;
constexpr std::size_t smallest_group = 5;
constexpr std::size_t largest_weak_k = 10;
// Kaufman and Rousseeuw (1990) read a mean silhouette up to 0.25 as no substantial structure.
constexpr double weak_silhouette = 0.25;
constexpr double clear_silhouette = 0.55;
// Halving one even, straight group scores 0.63, so only a real gap gives a cluster more than this.
constexpr double distinct_silhouette = 0.65;

struct Fit : Clustering {
  double inertia = 0;
};

struct Candidate {
  Matrix<float> centers;
  double silhouette = 0;
  double worst_cluster = 0;
  double smallest_cluster = 0;
  bool all_apart = false;
};

class Silhouettes {
 public:
  Silhouettes(const Matrix<float>& sample, std::vector<std::uint32_t> rows)
      : rows_(std::move(rows)),
        distances_(squared_distances(take_rows(sample, rows_), 0, rows_.size(), Panels(sample, rows_))) {
    const float least = resolution();
    for (float& distance : distances_.values()) distance = std::sqrt(std::max(distance, least));
    for (std::size_t i = 0; i < rows_.size(); ++i) distances_[i][i] = 0;
  }

  Candidate judge(const Clustering& clustering) const {
    const std::size_t k = clustering.centers.rows(), n = rows_.size();
    // Distances are symmetric, so adding up a cluster's rows gives every point's sum to that cluster.
    Matrix<float> sums(k, n, 0.0F);
    std::vector<double> sizes(k), totals(k);
    for (std::size_t j = 0; j < n; ++j) {
      float* sum = sums[clustering.labels[rows_[j]]];
      std::transform(sum, sum + n, distances_[j], sum, std::plus());
      ++sizes[clustering.labels[rows_[j]]];
    }
    Candidate candidate{clustering.centers, 0, 1, std::ranges::min(sizes)};
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t own = clustering.labels[rows_[i]];
      double other = std::numeric_limits<double>::max();
      for (std::size_t c = 0; c < k; ++c) {
        if (c != own && sizes[c] > 0) other = std::min(other, sums[c][i] / sizes[c]);
      }
      if (sizes[own] < 2 || sizes[own] == static_cast<double>(n)) continue;
      const double within = sums[own][i] / (sizes[own] - 1);
      totals[own] += (other - within) / std::max({other, within, 1e-30});
    }
    for (std::size_t c = 0; c < k; ++c) {
      candidate.silhouette += totals[c] / static_cast<double>(n);
      candidate.worst_cluster = std::min(candidate.worst_cluster, totals[c] / std::max(sizes[c], 1.0));
    }
    return candidate;
  }

 private:
  /// Equal rows are known to be only as near as the nearest that differ. Else each combination of a survey's
  /// answers would be a perfect cluster. A few kinds of row may well be the groups.
  float resolution() const {
    std::size_t kinds = 0;
    float least = std::numeric_limits<float>::max();
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::span earlier(distances_[i], i);
      if (std::ranges::count(earlier, 0.0F) > 0) continue;
      ++kinds;
      if (i > 0) least = std::min(least, std::ranges::min(earlier));
    }
    return kinds > largest_weak_k ? least : 0;
  }

  std::vector<std::uint32_t> rows_;
  Matrix<float> distances_;
};

/// Whether each two clusters lie farther apart, in deviations along the line through their centres, than the
/// halves of an even spread could by chance.
bool lie_apart(const Matrix<float>& sample, const Clustering& clustering) {
  const std::size_t k = clustering.centers.rows();
  const Panels centers(clustering.centers);
  const Matrix<float> to_centers = squared_distances(sample, 0, sample.rows(), centers);
  const Matrix<float> between = squared_distances(clustering.centers, 0, k, centers);
  const Groups groups(clustering.labels, k);
  // The mean and variance of a's rows' places, from 0 at a to 1 at b.
  const auto moments = [&](std::size_t a, std::size_t b) {
    const auto size = static_cast<double>(groups[a].size());
    double sum = 0, squares = 0;
    for (const std::uint32_t row : groups[a]) {
      const double place =
          place_between(to_centers[row][a], to_centers[row][b], between[a][b], groups[a].size());
      sum += place, squares += place * place;
    }
    return std::pair(sum / size, squares / size - sum * sum / size / size);
  };
  for (std::size_t a = 0; a < k; ++a) {
    if (groups[a].size() < smallest_group) return false;
    for (std::size_t b = 0; b < a; ++b) {
      const auto [a_mean, a_variance] = moments(a, b);
      const auto [b_mean, b_variance] = moments(b, a);
      const double needed = std::sqrt(12.0) + 4 / std::sqrt(groups[a].size() + groups[b].size());
      const double deviation = std::sqrt(std::max(0.0, a_variance + b_variance) / 2);
      if (!(1 - a_mean - b_mean > needed * deviation)) return false;
    }
  }
  return true;
}

/// Random rows, and enough more that every cluster of the finest cut can be judged.
std::vector<std::uint32_t> rows_to_judge(const Clustering& finest, const Random& random) {
  std::vector<std::uint32_t> rows = random.sample(finest.labels.size(), judged_rows);
  const Groups groups(finest.labels, finest.centers.rows());
  for (std::size_t c = 0; c < groups.size(); ++c) {
    rows.insert(rows.end(), groups[c].begin(),
                groups[c].begin() + std::min(std::ssize(groups[c]), std::ptrdiff_t{smallest_group}));
  }
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
  return rows;
}

/// Each k takes the better of a fresh start and the last k's answer with one more centre.
std::vector<Candidate> try_each_k(const Matrix<float>& sample, const Random& random,
                                  const Executor& executor) {
  const std::size_t last = std::clamp<std::size_t>(sample.rows() / 3, 2, largest_k);
  const Points points(sample);
  const auto fit = [&](Matrix<float> start, std::size_t k, const Random& stream) {
    const Work seeding = seeding_work(points, k - std::max<std::size_t>(start.rows(), 1));
    Clustering found = Lloyd(points, cpu_kmeans, 30, 3e-3, executor)
                           .run(seed_centers(points, cpu_kmeans, std::move(start), k, stream, executor));
    found.work += seeding;
    const double inertia = points.inertia(found.centers, found.labels, executor);
    return Fit{std::move(found), inertia};
  };
  // Small samples can afford the restarts that their rougher landscape needs.
  const std::size_t restarts = std::clamp<std::size_t>(sample_rows / sample.rows(), 1, 5);
  auto fits = executor.map_chunks(last - 1, 1, [&](std::size_t i, std::size_t) {
    Fit best = fit({}, i + 2, random.stream(i));
    for (std::size_t restart = 1; restart < restarts; ++restart) {
      Fit again = fit({}, i + 2, random.stream(i).stream(~restart));
      again.work = best.work = best.work + again.work;
      if (again.inertia < best.inertia) best = std::move(again);
    }
    return best;
  });
  for (const Fit& own : fits) Trace::count(own.work);
  for (std::size_t i = 1; i < fits.size(); ++i) {
    Fit grown = fit(fits[i - 1].centers, i + 2, random.stream(largest_k + i));
    Trace::count(grown.work);
    if (grown.inertia < fits[i].inertia) fits[i] = std::move(grown);
  }
  const Silhouettes silhouettes(sample, rows_to_judge(fits.back(), random));
  return executor.map_chunks(fits.size(), 1, [&](std::size_t i, std::size_t) {
    Candidate candidate = silhouettes.judge(fits[i]);
    candidate.all_apart = lie_apart(sample, fits[i]);
    return candidate;
  });
}

Candidate pick(std::vector<Candidate> candidates) {
  const auto by_silhouette = [&] { return std::ranges::max_element(candidates, {}, &Candidate::silhouette); };
  const bool weak = by_silhouette()->silhouette <= weak_silhouette;
  if (weak) candidates.resize(std::min(candidates.size(), largest_weak_k - 1));
  auto best = by_silhouette();
  const double top = best->silhouette;
  for (auto finer = best; finer != candidates.end(); ++finer) {
    // The mean favours a few far-apart families over the distinct groups within them. And where nothing is
    // distinct, a finer cut that is nearly as good tells more.
    const bool parts_neighbours =
        top < clear_silhouette && finer->silhouette >= 0.9 * top && finer->all_apart;
    if (weak ? finer->silhouette >= 0.8 * top
             : finer->worst_cluster > distinct_silhouette || parts_neighbours)
      best = finer;
  }
  return *best;
}

}  // namespace

Matrix<float> choose_centers(const Points& points, const Random& random, Executor& executor) {
  if (points.has_weights() || points.is_sparse())
    throw InputError("kmeans: k cannot be chosen for weighted or sparse rows; give it");
  const Matrix<float> sample = points.take_anywhere(random.stream(0).sample(points.share().all, sample_rows));
  Matrix<float> middle(1, points.columns());
  std::vector<float> values(sample.rows());
  for (std::size_t c = 0; c < points.columns(); ++c) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = sample[i][c];
    middle[0][c] = quantile(values, 0.5);
  }
  const Buffer<float> reach = find_nearest(sample, Panels(middle), executor).squared_distance;
  values.assign(reach.begin(), reach.end());
  const float usual = quantile(values, 0.98);
  const float fence = usual > 0 && sample.rows() >= 20 ? 16 * usual : std::numeric_limits<float>::max();
  auto inliers = all_indices(sample.rows());
  std::erase_if(inliers, [&](std::uint32_t i) { return reach[i] > fence; });

  Candidate chosen = pick(try_each_k(sample, random.stream(1), executor));
  // A far outlier against all the rest has a perfect silhouette. Unless the far rows make real groups,
  // the choice is made again without them.
  if (inliers.size() < sample.rows() &&
      (chosen.worst_cluster <= distinct_silhouette || chosen.smallest_cluster < smallest_group)) {
    chosen = pick(try_each_k(take_rows(sample, inliers), random.stream(1), executor));
  }
  Matrix<float> centers = chosen.centers;
  executor.note(
      fmt::format("Chose k = {} by silhouette ({:.2f} of 1){}.", centers.rows(), chosen.silhouette,
                  chosen.silhouette <= weak_silhouette ? "; that is low, so clusters touch or overlap" : ""));
  Lloyd lloyd(points, cpu_kmeans, 1, 0, executor);
  while (centers.rows() < chosen.centers.rows() + most_outlier_clusters) {
    const Buffer<float> distances = lloyd.distances_to(centers);
    const auto own = std::ranges::max_element(distances);
    const auto [nearness, farthest] = points.ranks().least(
        std::pair(-*own, static_cast<std::uint32_t>(points.share().first + (own - distances.begin()))));
    if (-nearness <= fence) break;
    centers = with_row(centers, points.take_anywhere(std::array{farthest})[0]);
  }
  if (const std::size_t added = centers.rows() - chosen.centers.rows(); added > 0) {
    executor.note(fmt::format("Added {} cluster(s) for rows far from all others.", added));
  }
  return centers;
}

}  // namespace lanewise
