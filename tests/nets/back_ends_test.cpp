#include "support/nets.hpp"

namespace lanewise::test {
namespace {

class NetOnCpu : public testing::TestWithParam<std::tuple<bool, int>> {
 protected:
  NetBackEnd back_end{"cpu", std::get<int>(GetParam()), std::get<bool>(GetParam())};
};
INSTANTIATE_TEST_SUITE_P(With, NetOnCpu, testing::Combine(testing::Bool(), testing::Values(1, 2, 16)),
                         [](const auto& way) {
                           return fmt::format("{}{}",
                                              std::get<bool>(way.param) ? "MachineCode" : "Interpreter",
                                              std::get<int>(way.param));
                         });

TEST_P(NetOnCpu, RandomNetsReachThePlainNormalForm) {
  expect_plain_normal_forms(back_end, 40, 7, 30);
  expect_plain_normal_forms(back_end, 3, 12, 2000);
}

TEST_P(NetOnCpu, ArithmeticIsPlain) { expect_plain_arithmetic(back_end, 300); }

TEST_P(NetOnCpu, CopiesAddUp) {
  expect_sums_of_copies(back_end, 3000, 11);
  back_end.stretch = 200;
  expect_sums_of_copies(back_end, 30'000, 13);
}

TEST_P(NetOnCpu, FaultsAreNamed) { expect_faults_to_be_named(back_end); }

TEST_P(NetOnCpu, AWildcardComesAfterRulesAndBeforeDup) {
  EXPECT_EQ(back_end
                .run("A(r) >< x => r~First(x); B(r) >< x => r~Second(x); B(r) >< K => r~Exact;"
                     "late(r) >< (int n) => r~B(n);"
                     "K~B(a), S(1)~B(b), Dup(1, 2)~B(c), B(3)~A(d), A(e)~w, late(w)~4; a b c d e;")
                .output,
            "Exact Second(S(1)) Second(Dup(1,2)) First(B(3)) First(B(4))\n");
}

TEST_P(NetOnCpu, AnIntegerAsATailIsLikeAnyOtherPort) {
  const std::string rules = "make(r) >< (int n) => r~n:t, late(t)~n; late(r) >< (int n) => r~n;";
  const std::string reader = "tail(r) >< h:(int t) => r~t, Eraser~h;";
  EXPECT_EQ(back_end.run(rules + "make(l)~1; Dup(a, b)~l; a;").interactions, 4U);
  EXPECT_EQ(back_end.run(reader + "Dup(a, Eraser)~1:2, tail(r)~a; r;").output, "2\n");
  EXPECT_THAT(back_end.error_of(rules + reader + "make(l)~1; tail(r)~l;"),
              testing::HasSubstr("holds a wire"));
}

TEST_P(NetOnCpu, AnItemPassesAChainOfMergers) {
  EXPECT_EQ(back_end
                .run("chain(r) >< (int n) | n==0 => r~[1] | _ => Merger(r)~(a, b), chain(a)~(n-1), late(b)~n;"
                     "late(r) >< (int n) => r~[]; any() >< x => Eraser~x; chain(r)~2000; r;")
                .output,
            "[1]\n");
}

TEST(Net, TheLimitOnInteractionsIsExact) {
  const std::string text = std::string(list_rules) + "tree(t)~10, count(c)~t; c;";
  NetOptions options;
  options.max_interactions = run_net(text).interactions;
  EXPECT_EQ(options.max_interactions, 2047 + 2047 + 2 * 1023);
  EXPECT_EQ(run_net(text, options).output, "1024\n");
  options.max_interactions = 6139;
  EXPECT_THROW(run_net(text, options), InputError);
}

TEST(Net, AStreamAndATreeThatAreUsedUpNeedLittleMemory) {
  NetOptions options;
  options.max_memory = std::size_t{4} << 20;
  const NetBackEnd back_end{"cpu", 1, true, 8192};
  EXPECT_EQ(back_end
                .run(std::string(list_rules) + "up(l, 1)~2000000, sum(s, 0)~l; tree(t)~20, count(c)~t; s c;",
                     options)
                .output,
            "2000001000000 1048576\n");
}

TEST(Net, StatisticsCountThePairsOfEachRound) {
  NetOptions options;
  options.keep_statistics = true;
  const auto statistics = [&](const char* net) {
    return run_net(std::string(list_rules) + net, options).statistics.value_or(NetStatistics());
  };
  const NetStatistics tree = statistics("tree(t)~3;");
  EXPECT_EQ(tree.parallelism, (std::vector<double>{1, 2, 4, 8}));
  // There are 15 agents, and at most one wire for each.
  EXPECT_THAT(tree.peak_nodes, testing::AllOf(testing::Ge(15), testing::Le(31)));
  // The sum is one round behind the list.
  EXPECT_EQ(statistics("up(l, 1)~3, sum(s, 0)~l;").parallelism, (std::vector<double>{1, 2, 2, 2, 1}));
  const NetStatistics chain = statistics("up(l, 1)~5000;");
  EXPECT_EQ(std::tuple(chain.rounds, chain.rounds_per_span, chain.parallelism),
            std::tuple(5001, 8, std::vector<double>(626, 1)));
}

}  // namespace
}  // namespace lanewise::test
