#include "kmeans/seeding.hpp"

#include <algorithm>

namespace lanewise {
namespace {

/// Rows drawn by weight at even steps from a random start; a heavy one may come twice.
std::vector<std::uint32_t> draw_by_weight(const Points& points, std::size_t count, const Random& random) {
  std::vector<std::uint32_t> rows;
  const auto mark = [&] {
    return (static_cast<double>(rows.size()) + random.uniform(rows.size())) / static_cast<double>(count) *
           points.total_weight();
  };
  double running = 0, next = mark();
  for (std::uint32_t row = 0; row < points.share().all && rows.size() < count; ++row) {
    for (running += points.weight_anywhere(row); next < running && rows.size() < count; next = mark())
      rows.push_back(row);
  }
  return rows;
}

/// The factor that turns masses into chances that add up to about `wanted`, though none can pass 1. Without
/// that cap, one far outlier would take all the chances.
double chance_per_mass(std::span<const float> masses, double wanted, Ranks& ranks, const Executor& executor) {
  double factor = 0, certain = 0;
  for (int round = 0; round < 20; ++round) {
    const auto parts = executor.map_chunks(masses.size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
      std::pair<double, double> capped_and_rest;
      for (const float mass : masses.subspan(begin, end - begin))
        factor* mass >= 1 ? capped_and_rest.first += 1 : capped_and_rest.second += mass;
      return capped_and_rest;
    });
    double capped = 0, rest = 0;
    for (const auto& part : parts) capped += part.first, rest += part.second;
    capped = ranks.sum(capped), rest = ranks.sum(rest);
    if (rest == 0 || capped >= wanted || (round > 0 && capped == certain)) break;
    certain = capped;
    factor = (wanted - capped) / rest * (1 + 1e-9);
  }
  return factor;
}

}  // namespace

Matrix<float> with_row(const Matrix<float>& matrix, const float* row) {
  Matrix<float> longer(matrix.rows() + 1, matrix.columns());
  std::copy_n(row, matrix.columns(), std::ranges::copy(matrix.values(), longer[0]).out);
  return longer;
}

Matrix<float> seed_centers(const Points& points, const KMeansBackEnd& back_end, Matrix<float> centers,
                           std::size_t k, const Random& random, const Executor& executor) {
  if (centers.rows() == 0) centers = points.take_anywhere(draw_by_weight(points, 1, random));
  const auto steps = back_end.seeding(points, executor);
  steps->weigh(centers);
  std::vector<std::uint32_t> added;
  for (std::size_t count = centers.rows(); count < k; ++count) {
    executor.check_cancelled();
    SeedingSteps::PerTrial<double> shares;
    for (std::size_t t = 0; t < shares.size(); ++t) shares[t] = 1 - random.stream(count).uniform(t);
    const auto candidates = steps->draw(shares);
    if (!candidates) break;
    const auto costs = steps->try_rows(*candidates);
    const std::size_t best = std::ranges::min_element(costs) - costs.begin();
    steps->adopt(best);
    added.push_back((*candidates)[best]);
  }
  Matrix<float> all(centers.rows() + added.size(), points.columns());
  std::ranges::copy(points.take_anywhere(added).values(), std::ranges::copy(centers.values(), all[0]).out);
  return all;
}

Matrix<float> seed_quickly(const Points& points, const KMeansBackEnd& back_end, Lloyd& lloyd, std::size_t k,
                           const Random& random, const Executor& executor) {
  const std::size_t size = std::max<std::size_t>(4096, 16 * k);
  if (points.share().all <= 2 * size || points.is_sparse()) {
    Trace::count(seeding_work(points, k - 1));
    return seed_centers(points, back_end, {}, k, random, executor);
  }

  Buffer<float> masses =
      lloyd.distances_to(points.take_anywhere(draw_by_weight(points, k, random.stream(~1U))));
  for (std::size_t row = 0; row < masses.size(); ++row) masses[row] *= static_cast<float>(points.weight(row));
  const double half = static_cast<double>(size) / 2;
  const double per_mass = chance_per_mass(masses, half, points.ranks(), executor),
               per_weight = half / points.total_weight();
  std::vector<std::uint32_t> rows;
  std::vector<double> weights;
  const Random draws = random.stream(~2U);
  for (std::uint32_t row = 0; row < points.rows(); ++row) {
    const double chance = std::min(per_mass * masses[row] + per_weight * points.weight(row), 1.0);
    if (draws.uniform(points.share().first + row) >= chance) continue;
    rows.push_back(row);
    weights.push_back(points.weight(row) / chance);
  }
  const Matrix<float> sample = points.ranks().gather_rows(points.take(rows));
  const Buffer<double> sample_weights = points.ranks().gather(weights);
  const Points weighted(sample, sample_weights);
  Trace::count(lloyd.work() + seeding_work(weighted, k - 1));
  Matrix<float> centers = seed_centers(weighted, back_end, {}, k, random, executor);
  // A sample with too few distinct rows says nothing of the rest.
  return centers.rows() == k ? centers
                             : seed_centers(points, back_end, std::move(centers), k, random, executor);
}

}  // namespace lanewise
