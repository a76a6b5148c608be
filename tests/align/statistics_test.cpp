#include <gmock/gmock.h>

#include <cmath>

#include "align/fields.hpp"
#include "align/gumbel.hpp"
#include "align/verdict.hpp"
#include "base/random.hpp"

namespace lanewise::test {
namespace {

PairSignificance judged(std::int32_t score, const std::vector<std::int32_t>& shuffled) {
  PairSignificance pair;
  pair.alignment.score = score;
  align::judge(pair, shuffled, 1e4, {});
  return pair;
}

/// With lambda 0.27 and mu 30.
std::vector<std::int32_t> gumbel_scores(std::size_t count, Random random) {
  std::vector<std::int32_t> scores(count);
  for (std::size_t i = 0; i < count; ++i)
    scores[i] = std::lround(30 - std::log(-std::log(random.uniform(i))) / 0.27);
  return scores;
}

TEST(Gumbel, ReproducesTheTestVector) {
  std::vector<std::int32_t> scores;
  for (const auto& [score, count] : {std::pair(28, 3),
                                     {29, 9},
                                     {30, 14},
                                     {31, 18},
                                     {32, 15},
                                     {33, 12},
                                     {34, 9},
                                     {35, 7},
                                     {36, 5},
                                     {37, 3},
                                     {38, 2},
                                     {40, 2},
                                     {44, 1}}) {
    scores.insert(scores.end(), count, score);
  }
  const PairSignificance pair = judged(50, scores);
  const GumbelCurve curve = pair.curve.value_or(GumbelCurve());
  EXPECT_NEAR(curve.lambda, 0.45692, 5e-6);
  EXPECT_NEAR(curve.mu, 31.1463, 5e-5);
  EXPECT_NEAR(std::pow(10, pair.log10_p), 2.280e-4, 5e-8);
  EXPECT_DOUBLE_EQ(judged(40, scores).empirical_p, 4.0 / 101);
}

TEST(Gumbel, TheIntervalCoversTheTruthAndFewGoodFitsAreCalledPoor) {
  const double truth = align::log_tail({0.27, 30}, 70) / std::log(10);
  int covered = 0, poor = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const PairSignificance pair = judged(70, gumbel_scores(1000, Random(seed)));
    covered += pair.log10_p_low <= truth && truth <= pair.log10_p_high ? 1 : 0;
    poor += pair.fit == FitQuality::poor ? 1 : 0;
  }
  EXPECT_THAT(covered, testing::AllOf(testing::Gt(925), testing::Lt(975)));
  EXPECT_LT(poor, 10);
}

TEST(Gumbel, ATailOfAnotherShapeIsAPoorFit) {
  std::vector<std::int32_t> heavy = gumbel_scores(1000, Random(0)), light = heavy;
  for (std::size_t i = 0; i < 15; ++i) heavy[i] += 40;
  for (std::int32_t& score : light) score = score > 37 ? 30 + score % 8 : score;
  EXPECT_EQ(judged(70, heavy).fit, FitQuality::poor);
  EXPECT_EQ(judged(70, light).fit, FitQuality::poor);
}

TEST(Gumbel, ScoresWithACommonFactorGiveTheSameP) {
  std::vector<std::int32_t> scores = gumbel_scores(500, Random(1));
  const double plain = judged(60, scores).log10_p;
  for (std::int32_t& score : scores) score *= 5;
  EXPECT_NEAR(judged(300, scores).log10_p, plain, 1e-9);
}

TEST(Gumbel, PFallsWithTheScoreAndNeverUnderflows) {
  const std::vector<std::int32_t> scores = gumbel_scores(1000, Random(2));
  double before = 1;
  for (std::int32_t score = 20; score < 100'000'000; score += 1 + score / 20) {
    const PairSignificance pair = judged(score, scores);
    ASSERT_TRUE(std::isfinite(pair.log10_p_low) && pair.log10_p < before) << score;
    ASSERT_TRUE(pair.log10_p_low <= pair.log10_p && pair.log10_p <= pair.log10_p_high &&
                pair.log10_p_high <= 0);
    before = pair.log10_p;
  }
}

TEST(Probability, PrintsAnyExponent) {
  for (const auto& [log10, text] : {std::pair(0.0, "1"),
                                    {-1.30103, "0.05"},
                                    {-400.0, "1e-400"},
                                    {-4000.5, "3.16e-4001"},
                                    {-400.00001, "1e-400"}}) {
    EXPECT_EQ(align::Probability{log10}.text(), text);
  }
}

}  // namespace
}  // namespace lanewise::test
