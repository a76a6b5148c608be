#include <gmock/gmock.h>

#include <sstream>

#include "align/trace.hpp"
#include "support/alignment.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(ShuffleScores);

TEST_P(ShuffleScores, AreThePlainOnesForAnyScoring) {
  Batch batch;
  for (std::uint64_t seed = 0; seed < 300; ++seed)
    batch.add_random(seed % 10 == 0 ? 200 : 20, 70, Random(seed));
  for (std::uint64_t seed = 300; seed < 400; ++seed) batch.add_random(300, 3, Random(seed));
  EXPECT_GT(batch.expect_plain_scores(Executor()), UINT8_MAX);
}

// Each score near the end of a lane's range, since where that end lies depends on the gap costs.
TEST_P(ShuffleScores, WidenAtEveryLimit) {
  Batch batch;
  for (std::size_t length = 1; length < 270; length += 1 + length / 100) batch.add_run(length, 1, {11, 1}, 1);
  for (std::size_t length = 1; length < 30; ++length) batch.add_run(length, 11, {5, 2}, 65);
  for (std::size_t length = 512; length < 519; ++length) batch.add_run(length, 127, {11, 1}, 1);
  EXPECT_EQ(batch.expect_plain_scores(Executor()), 518 * 127);
}

TEST_P(ShuffleScores, DoNotDependOnHowAJobIsCutUp) {
  Batch batch;
  batch.add(random_profile(700, 20, -4, 5, {11, 1}, Random(1)),
            {random_codes(700, all_letters, Random(2)), 0, false, 3}, 5, 70);
  batch.expect_plain_scores(Executor());
}

/// What the path adds up to. It must end where the alignment says.
std::int32_t score_of_path(const Alignment& alignment, const align::Profile& query, const Codes& subject) {
  std::size_t row = alignment.query_start - 1, column = alignment.subject_start - 1, length = 0, run = 0;
  std::int32_t score = 0;
  char move = 0;
  for (std::istringstream cigar(alignment.cigar); cigar >> run >> move; length += run) {
    if (move == 'M') {
      for (std::size_t i = 0; i < run; ++i) score += query.score(row++, subject.at(column++));
    } else {
      (move == 'I' ? row : column) += run;
      score -= query.gaps.open + static_cast<std::int32_t>(run) * query.gaps.extend;
    }
  }
  EXPECT_EQ(std::tuple(row, column, length),
            std::tuple(alignment.query_end, alignment.subject_end, alignment.length));
  return score;
}

LANEWISE_TARGET_SUITE(Trace);

TEST_P(Trace, AddsUpToThePlainScore) {
  const Executor executor;
  std::size_t gapped = 0, empty = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    const Random random(seed);
    const std::size_t longest = seed % 3 == 0 ? 300 : seed % 3 == 1 ? 40 : 4;
    const align::GapCosts gaps{static_cast<int>(random.below(12, 0)), static_cast<int>(random.below(3, 1))};
    const align::Profile query =
        random_profile(1 + random.below(longest, 2), 20, -6, seed % 2 == 0 ? 11 : 2, gaps, random.stream(0));
    const Codes subject = random_codes(1 + random.below(longest, 3), all_letters, random.stream(1));
    const Alignment alignment = align::trace_alignment(query, subject, executor);
    ASSERT_EQ(alignment.score, plain_score(query, subject));
    empty += alignment.score == 0 ? 1 : 0;
    if (alignment.score == 0) continue;
    ASSERT_EQ(score_of_path(alignment, query, subject), alignment.score);
    EXPECT_THAT(alignment.cigar, testing::MatchesRegex("[0-9]+M(.*M)?"));
    gapped += alignment.cigar.find_first_of("ID") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(gapped, 200U);
  EXPECT_GT(empty, 10U);
}

}  // namespace
}  // namespace lanewise::test
