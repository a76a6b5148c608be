#include "support/alignment.hpp"
#include "support/devices.hpp"

namespace lanewise::test {
namespace {

LANEWISE_DEVICE_SUITE(DeviceAlign);

TEST_P(DeviceAlign, ScoresAreThePlainOnesForAnyScoring) {
  Batch batch;
  for (std::uint64_t seed = 0; seed < (is_slow() ? 12 : 150); ++seed)
    batch.add_random(is_slow() || seed % 10 != 0 ? 40 : 200, is_slow() ? 5 : 40, Random(seed));
  for (const std::size_t shuffles : sizes({}, {511, 512, 513, 1100})) {
    batch.add(random_profile(33, 20, -4, 11, {11, 1}, Random(shuffles)),
              {random_codes(20, all_letters, Random(2)), 0, false, 3}, 5, shuffles);
  }
  EXPECT_GT(batch.expect_plain_scores(executor), 100);
}

TEST_P(DeviceAlign, ScoresWidenPastSixteenBits) {
  Batch batch;
  // Dear gaps leave less room, so a short run overflows.
  for (const std::size_t length : sizes({101}, {98, 99, 100, 102}))
    batch.add_run(length, 127, {10'000, 10'000}, 2);
  for (const std::size_t length : sizes({}, {256, 257, 258, 259, 600}))
    batch.add_run(length, 127, {11, 1}, 3);
  EXPECT_GT(batch.expect_plain_scores(executor), INT16_MAX - 20'000);
}

// A long subject cuts the query into several launches, and has draws that are made again.
TEST_P(DeviceAlign, ALongSubjectGivesWhatTheCpuDoes) {
  const auto text = [](const Codes& letters) {
    std::string spelt(letters.begin(), letters.end());
    for (char& letter : spelt) letter += 'A';
    return spelt;
  };
  const std::vector<Sequence> queries{{"query", text(random_codes(40, "ACGT", Random(0)))}},
      subjects{{"subject", text(random_codes(is_slow() ? 30 : 100'000, "ACGT", Random(1)))}};
  SignificanceOptions options;
  options.shuffles = 8;
  options.keep_shuffled_scores = true;
  Context cpu;
  cpu.device = "cpu";
  const SignificanceResult found = significance(queries, subjects, options, context);
  EXPECT_EQ(found.report.device, GetParam());
  EXPECT_EQ(found.pairs[0].shuffled_scores,
            significance(queries, subjects, options, cpu).pairs[0].shuffled_scores);
}

}  // namespace
}  // namespace lanewise::test
