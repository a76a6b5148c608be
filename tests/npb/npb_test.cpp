#include "npb/npb.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(Npb);

TEST_P(Npb, LargeClassSVerifies) {
  for (std::size_t benchmark = 0; benchmark < npb::benchmark_names.size(); ++benchmark)
    EXPECT_TRUE(npb::run(npb::problem_of(benchmark, 0), {"cpu", 0, {}}).mops)
        << npb::benchmark_names[benchmark];
}

TEST(NpbThreads, ChangeNoValue) {
  for (std::size_t benchmark = 0; benchmark < npb::benchmark_names.size(); ++benchmark) {
    const auto values_with = [&](int threads) {
      const Executor executor({"cpu", threads, {}});
      const auto made = npb::problem_of(benchmark, 0).make(executor);
      made->reset(), made->run(1);
      return made->values();
    };
    EXPECT_EQ(values_with(1), values_with(7)) << npb::benchmark_names[benchmark];
  }
}

struct GivenValues : npb::Benchmark {
  void run(std::size_t /*iterations*/) override {}
  std::vector<double> values() override { return given; }
  std::vector<double> given;
};

TEST(NpbVerification, FailsForAnyOnePerturbedValueOfAnyClass) {
  for (std::size_t i = 0; i < npb::benchmark_names.size() * npb::class_letters.size(); ++i) {
    npb::Problem problem = npb::problem_of(i / 5, i % 5);
    ASSERT_EQ(problem.references.size(), problem.names.size());
    const auto verifies = [&](std::size_t which, double change) {
      problem.bytes = 0;
      problem.make = [&](const Executor&) {
        auto made = std::make_unique<GivenValues>();
        made->given = problem.references, made->given[which] += change;
        return made;
      };
      return npb::run(problem, {"cpu", 1, {}}).mops.has_value();
    };
    for (std::size_t which = 0; which < problem.names.size(); ++which) {
      const double allowed = problem.tolerance * std::abs(problem.references[which]);
      EXPECT_TRUE(verifies(which, allowed / 2));
      EXPECT_FALSE(verifies(which, allowed > 0 ? -2 * allowed : 1));
      EXPECT_FALSE(verifies(which, NAN));
    }
  }
}

TEST(NpbVerification, FailsForARunThatStopsOneIterationEarly) {
  npb::Problem problem = npb::problem_of(2, 0);
  --problem.iterations;
  EXPECT_FALSE(npb::run(problem, {"cpu", 0, {}}).mops);
}

TEST(NpbMemory, IsCheckedBeforeAnyIsTaken) {
  npb::Problem problem = npb::problem_of(3, 4);
  problem.bytes = 1e18, problem.make = nullptr;
  EXPECT_THAT(
      [&] {
        npb::run(problem, {"cpu", 0, {}});
      },
      testing::ThrowsMessage<InputError>(testing::HasSubstr("smaller class")));
}

}  // namespace
}  // namespace lanewise::test
