#include "support/forces.hpp"

#include <set>

#include "support/targets.hpp"
#include "tsne/attraction.hpp"
#include "tsne/curve.hpp"
#include "tsne/divergence.hpp"
#include "tsne/ordering.hpp"
#include "tsne/repulsion.hpp"
#include "tsne/update.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(Forces);

void expect_repulsion(std::size_t rows, float span, double force_error, double z_error) {
  const Matrix<float> y = map_of_span(rows, span);
  Matrix<float> push(rows, 2);
  const double z = Repulsion().compute(y, bounds_of(y), push, Executor());
  test::expect_repulsion(y, push, z, force_error, z_error);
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

Choices choices_of(const Matrix<float>& points, std::size_t k, double perplexity) {
  const Executor executor;
  return make_choices(exact_neighbors(points, all_indices(points.rows()), k, executor), perplexity, executor);
}

Affinities whole(const Choices& choices) {
  return make_affinities(choices, 0, choices.rows(), all_indices(choices.rows()), Executor());
}

void expect_attraction(Choices choices, const std::vector<std::uint32_t>& order, const Matrix<float>& y) {
  const Executor executor;
  const Affinities p = whole(choices);
  renumber(choices, order, executor);
  const Attraction attraction(choices, executor);
  Matrix<float> pull(p.rows(), 2);
  attraction.compute(take_rows(y, order), pull, executor);
  EXPECT_LT(relative_error(pull, take_rows(exact_attraction(p, y), order)), 1e-4);
  EXPECT_NEAR(kl_divergence(attraction, take_rows(y, order), 1e9, executor), exact_divergence(p, y, 1e9),
              1e-4);
}

TEST_P(Forces, AttractionAndDivergenceInAnyOrder) {
  const Choices choices = choices_of(normal_rows(701, 6), 45, 15);
  const Matrix<float> y = map_of_span(701, 40);
  expect_attraction(choices, all_indices(701), y);
  expect_attraction(choices, hilbert_order(y, Executor()), y);
}

// It is also packed in several blocks of rows.
TEST_P(Forces, AttractionToAHubWithMoreNeighborsThanATileHolds) {
  constexpr std::size_t n = 70'001;
  Neighbors star{{n, 1, 0U}, {n, 1, 1.0F}};
  star.ids[0][0] = 1;
  const Matrix<float> y = map_of_span(n, 40);
  expect_attraction(make_choices(star, 1, Executor()), hilbert_order(y, Executor()), y);
}

TEST(ForcesLarge, TheBestOrderGathersNeighborsThatTheStartDoesNotShow) {
  const Executor executor;
  const Choices choices = choices_of(blobs(12'000, 8, 40), 90, 30);
  const std::vector<std::uint32_t> order = best_order(choices, map_of_span(12'000, 1), false, executor);
  EXPECT_TRUE(std::ranges::equal(std::set(order.begin(), order.end()), all_indices(12'000)));
  EXPECT_LT(scatter_of(choices, order, executor), scatter_of(choices, all_indices(12'000), executor) / 4);
}

TEST_P(Forces, CalibrationReachesThePerplexityAtAnyScale) {
  expect_calibration([](Matrix<float> rows) {
    calibrate(rows, 30, Executor());
    return rows;
  });
}

TEST_P(Forces, AffinitiesAreTheMeanOfBothDirections) {
  const Matrix<float> points = normal_rows(301, 4);
  Neighbors neighbors = exact_neighbors(points, all_indices(301), 15, Executor());
  calibrate(neighbors.squared_distances, 5, Executor());
  const Choices choices = choices_of(points, 15, 5);
  Matrix<float> rounded(301, 15);
  for (std::size_t i = 0; i < rounded.values().size(); ++i) {
    rounded.values()[i] = choices.probability(i / 15, i % 15);
    ASSERT_NEAR(rounded.values()[i], neighbors.squared_distances.values()[i], 1e-5);
  }
  expect_mean_of_both_directions(whole(choices), neighbors.ids, rounded);
}

TEST_P(Forces, Update) {
  expect_update(4099, [](Motion motion, const auto& pull, const auto& push, float z, const Step& step) {
    const Bounds bounds = descend(motion, pull, push, z, step, Executor()),
                 wanted = bounds_of(motion.positions);
    EXPECT_EQ(std::tie(bounds.left, bounds.bottom, bounds.right, bounds.top),
              std::tie(wanted.left, wanted.bottom, wanted.right, wanted.top));
    return motion;
  });
}

TEST(Forces, TheHilbertCurveTakesOnlyShortSteps) {
  expect_only_short_steps([](const Matrix<float>& points) { return hilbert_order(points, Executor()); });
}

}  // namespace
}  // namespace lanewise::test
