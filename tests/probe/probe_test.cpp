#include "probe/probe.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "probe/kernels.hpp"
#include "probe/recorder.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(ProbeKernels);

TEST_P(ProbeKernels, EveryLaneOfEveryChainTakesEveryStep) {
  std::set<std::string_view> types;
  for (const probe::ChainKernel& kernel : probe::chain_kernels()) {
    std::size_t wanted = 0;
    for (std::size_t chain = 0; chain < probe::chain_count; ++chain)
      wanted += kernel.lanes * (chain + 3 * probe::chain_length);
    EXPECT_EQ(kernel.run(1, 3), wanted) << kernel.type << kernel.lanes;
    types.insert(kernel.type);
  }
  EXPECT_THAT(types, testing::ElementsAre("float32", "float64", "int16", "int32"));
}

TEST_P(ProbeKernels, StreamsTouchEveryValue) {
  Buffer<float> a(1024), b(1024), to(1024);
  for (std::size_t i = 0; i < a.size(); ++i)
    a[i] = static_cast<float>(i % 7), b[i] = static_cast<float>(i % 5);
  const double sum = std::accumulate(a.begin(), a.end(), 0.0);
  EXPECT_EQ(probe::add_up_values(a), sum);
  EXPECT_EQ(probe::add_up_after(a, 3, 2, 1), 8 * sum + 7 * 1024);
  probe::combine_values(a.data(), b.data(), 3, to);
  for (std::size_t i = 0; i < a.size(); ++i) ASSERT_EQ(to[i], a[i] + 3 * b[i]);
  probe::combine_values(a.data(), nullptr, 2, to);
  for (std::size_t i = 0; i < a.size(); ++i) ASSERT_EQ(to[i], 2 * a[i]);
}

TEST(Probe, AChaseVisitsEveryLineOnce) {
  const probe::Chase chase(1 << 16);
  std::set<std::uint32_t> seen;
  for (std::uint32_t at = 0; seen.insert(at).second;) at = chase.words[at];
  EXPECT_EQ(seen.size(), chase.order.size());
}

TEST(Probe, AWrongResultGivesNoFigure) {
  Executor executor;
  probe::Recorder recorder(executor, probe::Depth::quick);
  EXPECT_THAT(
      [&] {
        recorder.measure(
            {"memory", "read", 0, "GB/s", 1, [](std::size_t) {}, [](std::size_t) { return false; }});
      },
      testing::ThrowsMessage<Error>(testing::HasSubstr("'memory read' got a wrong result")));
  EXPECT_TRUE(recorder.findings.measurements.empty());
}

TEST(Probe, AnOutlierMovesNeitherFigureNorSpread) {
  const probe::Figure figure = probe::figure_of({10, 900, 9, 11, 10, 8, 10});
  EXPECT_EQ(figure.value, 10);
  EXPECT_DOUBLE_EQ(figure.spread, 0.2);
  probe::Findings findings;
  findings.measurements.assign(3, {"memory", "read", 0, "GB/s", {10, 0.01}});
  EXPECT_FALSE(findings.is_noisy());
  findings.measurements[0].figure = figure;
  EXPECT_TRUE(findings.is_noisy());
}

TEST(Probe, StepsInTheLatencyRevealTheCaches) {
  std::vector<probe::Measurement> curve;
  for (const std::size_t bytes : probe::Recorder::sizes_up_to(256 << 20, true)) {
    const double latency = bytes <= 48 << 10 ? 1 : bytes <= 1 << 20 ? 4 : bytes <= 16 << 20 ? 15 : 90;
    curve.push_back(
        {"latency", "", static_cast<double>(bytes), "ns", {bytes == 256 << 10 ? 5 * latency : latency, 0}});
  }
  std::vector<double> sizes;
  for (const probe::Cache& cache : probe::find_caches(curve)) sizes.push_back(cache.bytes);
  EXPECT_THAT(sizes, testing::ElementsAre(48 << 10, 1 << 20, 16 << 20));
}

}  // namespace
}  // namespace lanewise::test
