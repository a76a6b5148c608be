#include "graph/recurrence.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "base/random.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

using graph::Blend;

/// Each node is joined to three others within `reach` after it.
std::vector<Arc> banded_arcs(std::uint32_t nodes, std::uint32_t reach) {
  const Random random(reach);
  std::vector<Arc> arcs;
  for (std::uint32_t i = 0; i < 3 * nodes; ++i) {
    const auto to = static_cast<std::uint32_t>(i / 3 + 1 + random.bits(i) % reach);
    if (to < nodes) arcs.push_back({i / 3, to, static_cast<float>(1 + i % 4)});
  }
  return arcs;
}

std::vector<double> plain_steps(const Graph& graph, std::span<const Blend> blends, std::vector<double> x) {
  std::vector<double> y(x.size());
  for (const Blend& blend : blends) {
    for (std::size_t node = 0; node < graph.nodes(); ++node) {
      double sum = 0;
      for (const auto [to, weight] : graph[node]) sum += weight * (x[node] - x[to]);
      y[node] = blend.of_product * sum / graph.masses[node] + blend.of_x * x[node] + blend.of_y * y[node];
    }
    std::swap(x, y);
  }
  return x;
}

LANEWISE_TARGET_SUITE(LaplacianSteps);

TEST_P(LaplacianSteps, AreThePlainOnesHoweverFarTheEdgesReach) {
  constexpr std::size_t nodes = 20'011;
  std::vector<Blend> blends(13, {-0.9F, 1.5F, -0.5F});
  blends[0] = {-0.5F, 1, 0};
  for (const auto& [reach, threads] : {std::pair(3, 1), {3, 7}, {900, 2}, {2'500, 3}, {20'000, 2}}) {
    const std::size_t width = threads == 2 ? 16 : 32;
    const Executor executor({.device = "cpu", .threads = threads});
    const Graph graph = make_graph(nodes, banded_arcs(nodes, reach), executor);
    Matrix<float> x(nodes, width), y(nodes, width, NAN);
    std::vector<double> start(nodes);
    for (std::size_t node = 0; node < nodes; ++node) {
      start[node] = Random(1).uniform(node);
      for (std::size_t v = 0; v < width; ++v)
        x[node][v] = static_cast<float>(start[node] * static_cast<double>(v + 1));
    }
    graph::Recurrence(graph, executor).run(graph, blends, x, y, executor);
    const std::vector<double> expected = plain_steps(graph, blends, start);
    std::size_t wrong = 0;
    for (std::size_t node = 0; node < nodes; ++node) {
      for (std::size_t v = 0; v < width; ++v)
        wrong += std::abs(x[node][v] / static_cast<double>(v + 1) - expected[node]) < 1e-5 ? 0 : 1;
    }
    EXPECT_EQ(wrong, 0) << reach << ' ' << threads;
  }
}

TEST(Contraction, AddsUpTheEdgesBetweenGroups) {
  constexpr std::uint32_t nodes = 9'001, groups = 2'500;
  const Executor executor;
  const Graph graph = make_graph(nodes, banded_arcs(nodes, 12), executor);
  std::vector<std::uint32_t> group_of(nodes);
  for (std::uint32_t node = 0; node < nodes; ++node)
    group_of[node] = (node / 3 + Random(2).bits(node) % 3) % groups;
  const Graph coarse = contract(graph, Groups(group_of, groups), executor);
  std::map<std::pair<std::uint32_t, std::uint32_t>, float> expected, found;
  for (std::uint32_t node = 0; node < nodes; ++node) {
    for (const auto [to, weight] : graph[node])
      if (group_of[node] != group_of[to]) expected[{group_of[node], group_of[to]}] += weight;
  }
  for (std::uint32_t group = 0; group < groups; ++group) {
    for (const auto [to, weight] : coarse[group]) found[{group, to}] = weight;
  }
  EXPECT_EQ(found, expected);
  EXPECT_EQ(coarse.edges.size(), expected.size());
}

}  // namespace
}  // namespace lanewise::test
