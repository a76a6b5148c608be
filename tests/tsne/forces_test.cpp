// Each step of the loop against its formula, summed plainly in float64.
#include <map>

#include "support/data.hpp"
#include "support/targets.hpp"
#include "tsne/attraction.hpp"
#include "tsne/curve.hpp"
#include "tsne/divergence.hpp"
#include "tsne/repulsion.hpp"
#include "tsne/update.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(Forces);

double relative_error(const Matrix<float>& found, const Matrix<double>& wanted) {
  const std::vector<double> zero(wanted.values().size());
  return std::sqrt(squared_distance(found[0], wanted[0], zero.size()) /
                   squared_distance(zero.data(), wanted[0], zero.size()));
}

double exact_repulsion(const Matrix<float>& y, Matrix<double>& push) {
  double z = 0;
  for (std::size_t i = 0; i < y.rows(); ++i) {
    for (std::size_t j = 0; j < y.rows(); ++j) {
      const double dx = double{y[i][0]} - y[j][0], dy = double{y[i][1]} - y[j][1],
                   q = 1 / (1 + dx * dx + dy * dy);
      z += i == j ? 0 : q;
      push[i][0] += q * q * dx;
      push[i][1] += q * q * dy;
    }
  }
  return z;
}

Matrix<float> map_of_span(std::size_t rows, float span) {
  Matrix<float> y = blobs(rows, 2, 6, 3, 3);
  const float scale = span / bounds_of(y).span();
  for (float& value : y.values()) value *= scale;
  return y;
}

void expect_repulsion(std::size_t rows, float span, double force_error, double z_error) {
  const Matrix<float> y = map_of_span(rows, span);
  Matrix<double> wanted(rows, 2, 0.0);
  Matrix<float> push(rows, 2);
  const double z = exact_repulsion(y, wanted);
  EXPECT_NEAR(Repulsion().compute(y, bounds_of(y), push, Executor()) / z, 1, z_error) << span;
  EXPECT_LT(relative_error(push, wanted), force_error) << span;
}

TEST_P(Forces, RepulsionOverAllPairs) {
  for (const std::size_t rows : {3, 17, 1009}) expect_repulsion(rows, 30, 1e-5, 1e-4);
}

TEST_P(Forces, RepulsionOnTheFineGrid) {
  for (const float span : {1e-4F, 0.1F, 5.0F, 17.0F, 55.0F}) {
    ASSERT_EQ(plan_grid(2503, span).cutoff, 0);
    expect_repulsion(2503, span, 0.01, 1e-3);
  }
}

TEST_P(Forces, RepulsionOnTheCoarseGridWithNearPairs) {
  for (const float span : {60.0F, 200.0F, 3000.0F}) {
    ASSERT_GT(plan_grid(2503, span).cutoff, 0);
    expect_repulsion(2503, span, 0.01, 1e-3);
  }
}

// openTSNE issue 174.
TEST(Forces, TheGridStaysBoundedAsTheMapWidens) {
  for (float span = 1e-6F; span < 1e7F; span *= 1.1F) {
    const GridPlan plan = plan_grid(5000, span);
    EXPECT_LE(plan.side, 240U);
    EXPECT_GE(plan.spacing * static_cast<float>(plan.side - 4), span);
  }
}

Affinities affinities_of(const Matrix<float>& points, std::size_t k, double perplexity) {
  const Executor executor;
  return make_affinities(exact_neighbors(points, all_indices(points.rows()), k, executor), perplexity,
                         executor);
}

void expect_attraction(const Affinities& p, const std::vector<std::uint32_t>& order, const Matrix<float>& y) {
  Matrix<double> wanted(p.rows(), 2, 0.0);
  for (std::size_t i = 0; i < p.rows(); ++i) {
    for (const auto [j, value] : p[i]) {
      for (const int axis : {0, 1})
        wanted[i][axis] += value * (y[i][axis] - y[j][axis]) / (1 + squared_distance(y[i], y[j], 2));
    }
  }
  const Executor executor;
  Attraction attraction;
  attraction.pack(p, order, executor);
  Matrix<float> pull(p.rows(), 2);
  attraction.compute(take_rows(y, order), pull, executor);
  EXPECT_LT(relative_error(pull, take_rows(wanted, order)), 1e-4);
}

TEST_P(Forces, AttractionInAnyOrder) {
  const Affinities p = affinities_of(normal_rows(701, 6), 45, 15);
  const Matrix<float> y = map_of_span(701, 40);
  expect_attraction(p, all_indices(701), y);
  expect_attraction(p, hilbert_order(y, Executor()), y);
}

TEST_P(Forces, AttractionToAHubWithMoreNeighborsThanATileHolds) {
  constexpr std::size_t n = 70'001;
  Neighbors star{{n, 1, 0U}, {n, 1, 1.0F}};
  star.ids[0][0] = 1;
  const Matrix<float> y = map_of_span(n, 40);
  expect_attraction(make_affinities(star, 1, Executor()), hilbert_order(y, Executor()), y);
}

TEST_P(Forces, CalibrationReachesThePerplexityAtAnyScale) {
  for (const float scale : {1e-12F, 1.0F, 1e12F}) {
    Matrix<float> rows = normal_rows(50, 91);
    for (float& value : rows.values()) value = scale * (3 + value * value);
    rows[0][7] = 1e24F;
    const Matrix<float> distances = rows;
    calibrate(rows, 30, Executor());
    for (std::size_t r = 0; r < 50; ++r) {
      double entropy = 0;
      for (std::size_t j = 0; j < 91; ++j) entropy -= rows[r][j] > 0 ? rows[r][j] * std::log(rows[r][j]) : 0;
      EXPECT_NEAR(std::exp(entropy), 30, 0.01);
      EXPECT_EQ(std::max_element(rows[r], rows[r + 1]) - rows[r],
                std::min_element(distances[r], distances[r + 1]) - distances[r]);
    }
  }
}

TEST_P(Forces, AffinitiesAreTheMeanOfBothDirections) {
  const Matrix<float> points = normal_rows(301, 4);
  Neighbors neighbors = exact_neighbors(points, all_indices(301), 15, Executor());
  calibrate(neighbors.squared_distances, 5, Executor());
  std::vector<std::map<std::uint32_t, double>> wanted(301);
  for (std::uint32_t i = 0; i < 301; ++i) {
    for (std::size_t j = 0; j < 15; ++j) {
      wanted[i][neighbors.ids[i][j]] += neighbors.squared_distances[i][j] / 602;
      wanted[neighbors.ids[i][j]][i] += neighbors.squared_distances[i][j] / 602;
    }
  }
  const Affinities p = affinities_of(points, 15, 5);
  for (std::size_t i = 0; i < 301; ++i) {
    ASSERT_EQ(p[i].size(), wanted[i].size());
    for (const auto [j, value] : p[i]) ASSERT_NEAR(value, wanted[i].at(j), 1e-9);
  }
}

TEST_P(Forces, Divergence) {
  const Affinities p = affinities_of(normal_rows(301, 4), 15, 5);
  const Matrix<float> y = map_of_span(301, 20);
  double wanted = 0;
  for (std::size_t i = 0; i < 301; ++i) {
    for (const auto [j, value] : p[i])
      wanted += value > 0 ? value * std::log(value * 900 * (1 + squared_distance(y[i], y[j], 2))) : 0;
  }
  EXPECT_NEAR(kl_divergence(p, y, 900, Executor()), wanted, 1e-5);
}

TEST_P(Forces, Update) {
  constexpr std::size_t n = 4099;
  const Motion before{normal_rows(n, 2, 1), normal_rows(n, 2, 2), {n, 2, 1.5F}};
  const Matrix<float> pull = normal_rows(n, 2, 3), push = normal_rows(n, 2, 4);
  Motion motion = before;
  const Bounds bounds = descend(motion, pull, push, 2, {3, 0.5F, 0.9F}, Executor());
  for (std::size_t i = 0; i < n; ++i) {
    double move[2];
    for (const int axis : {0, 1}) {
      const double gradient = 3.0 * pull[i][axis] - push[i][axis] / 2.0;
      const double gain = gradient * before.velocities[i][axis] < 0 ? 1.7 : 1.21;
      ASSERT_NEAR(motion.gains[i][axis], gain, 1e-6);
      move[axis] = 0.9 * before.velocities[i][axis] - 0.5 * gain * gradient;
    }
    const double shrink = std::min(1.0, 5 / std::hypot(move[0], move[1]));
    for (const int axis : {0, 1})
      ASSERT_NEAR(motion.positions[i][axis], before.positions[i][axis] + shrink * move[axis], 1e-5);
  }
  const Bounds wanted = bounds_of(motion.positions);
  EXPECT_EQ(std::tie(bounds.left, bounds.bottom, bounds.right, bounds.top),
            std::tie(wanted.left, wanted.bottom, wanted.right, wanted.top));
}

TEST(Forces, TheHilbertCurveTakesOnlyShortSteps) {
  Matrix<float> lattice(256, 2);
  for (std::size_t i = 0; i < 256; ++i) std::tie(lattice[i][0], lattice[i][1]) = std::pair(i % 16, i >> 4);
  const auto order = hilbert_order(lattice, Executor());
  for (std::size_t i = 1; i < 256; ++i)
    EXPECT_EQ(squared_distance(lattice[order[i]], lattice[order[i - 1]], 2), 1);
}

}  // namespace
}  // namespace lanewise::test
