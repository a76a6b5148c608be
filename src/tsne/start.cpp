#include "tsne/start.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/statistics.hpp"
#include "base/view.hpp"
#include "blocks/pca.hpp"

namespace lanewise {

constexpr float start_size = 1e-4F;

Matrix<float> starting_positions(const Matrix<float>& points, const Random& random, const Executor& executor,
                                 Ranks& ranks) {
  const Share share = Share::of_own(points.rows(), ranks);
  const Matrix<float> components = principal_components(
      ranks.is_alone() ? NormalizedRows(points.view(), false, executor) : NormalizedRows(points, share), 2,
      executor);
  // A quantile and a clamp, so that a far outlier does not squeeze all other rows into a point.
  Buffer<float> offsets;
  for (std::size_t i = 0; i < points.rows(); i += ranks.count())
    offsets.push_back(std::abs(components[i][0]));
  offsets = ranks.gather(offsets);
  const float spread = std::max(quantile(offsets, 0.7), 1e-20F);

  Matrix<float> positions(points.rows(), 2);
  for (std::size_t i = 0; i < points.rows(); ++i) {
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const float place = axis < components.columns() ? components[i][axis] / spread : 0;
      // The jitter parts rows that the two components cannot tell apart.
      const auto jitter = static_cast<float>(0.02 * (random.uniform(2 * (share.first + i) + axis) - 0.5));
      positions[i][axis] = start_size * (std::clamp(place, -10.0F, 10.0F) + jitter);
    }
  }
  return positions;
}

// Noise that is averaged over neighbours again and again keeps only the graph's slowest modes, as in a
// diffusion map (Coifman and Lafon, 2006).
Matrix<float> starting_positions(const Neighbors& neighbors, const Random& random, const Executor& executor) {
  constexpr std::size_t modes = 16, most_used = 30, rounds = 40;
  const std::size_t rows = neighbors.ids.rows(), k = std::min(neighbors.ids.columns(), most_used);
  Matrix<float> now(rows, modes), next(rows, modes);
  for (std::size_t i = 0; i < rows * modes; ++i) now.values()[i] = random.stream(0).uniform(i) - 0.5;
  // In a small graph, all rows would soon hold the same numbers.
  for (std::size_t round = 0; round < std::min(rounds, 1 + rows / (4 * k)); ++round) {
    executor.parallel_for(rows, 1024, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        std::array<float, modes> sum;
        std::copy_n(now[row], modes, sum.begin());
        std::size_t j = 0;
        for (; j < k && std::isfinite(neighbors.squared_distances[row][j]); ++j) {
          for (std::size_t m = 0; m < modes; ++m) sum[m] += now[neighbors.ids[row][j]][m];
        }
        for (std::size_t m = 0; m < modes; ++m) next[row][m] = sum[m] / static_cast<float>(j + 1);
      }
    });
    std::swap(now, next);
  }
  return starting_positions(now, random.stream(1), executor);
}

Matrix<float> random_positions(const Share& share, const Random& random) {
  Matrix<float> positions(share.count, 2);
  for (std::size_t i = 0; i < 2 * share.count; ++i)
    positions.values()[i] = start_size * random.normal(2 * share.first + i);
  return positions;
}

Matrix<float> given_positions(const MatrixView& start, std::span<const std::uint32_t> rows,
                              Executor& executor) {
  constexpr double least_reach = 1e-7, most_reach = 1500;
  std::array<double, 2> middle{}, reach{};
  for (std::size_t axis = 0; axis < start.columns; ++axis) {
    const auto value = [&](std::uint32_t row) { return value_at(start, row, axis); };
    const auto [lowest, highest] = std::ranges::minmax(rows, {}, value);
    const double low = value(lowest), high = value(highest);
    reach[axis] = high / 2 - low / 2;
    // Far from the origin, float32 could not tell the points apart.
    if (low > 0 || high < 0) middle[axis] = high / 2 + low / 2;
  }
  const double widest = std::ranges::max(reach);
  const bool resize = widest > 0 && (widest < least_reach || widest > most_reach);
  if (resize) {
    executor.note(fmt::format("The given start is {:.3g} wide, so it was scaled to the usual {:g}.",
                              2 * widest, 2 * start_size));
  }
  Matrix<float> positions = random_positions(Share(rows.size()), Random(0));
  for (std::size_t axis = 0; axis < start.columns; ++axis) {
    // No force would part the points along an axis where all are level, so that one keeps its noise.
    for (std::size_t i = 0; i < rows.size() && reach[axis] > 0; ++i) {
      const double offset = value_at(start, rows[i], axis) - middle[axis];
      positions[i][axis] = static_cast<float>(resize ? offset / widest * start_size : offset);
    }
  }
  return positions;
}

}  // namespace lanewise
