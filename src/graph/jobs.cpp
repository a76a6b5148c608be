#include "graph/jobs.hpp"

#include <fmt/core.h>

#include <cmath>

#include "blocks/coarsen.hpp"
#include "io/assemble.hpp"
#include "kmeans/cluster.hpp"

namespace lanewise::graph {
namespace {

struct LargeComponents {
  /// Breadth first, so that neighbours lie near in memory.
  std::vector<std::uint32_t> nodes;
  std::size_t count = 0, left_out = 0;
};

LargeComponents large_components(std::vector<std::vector<std::uint32_t>> components) {
  constexpr std::size_t most = 100, times_smaller = 100;
  std::ranges::stable_sort(components, std::greater(), &std::vector<std::uint32_t>::size);
  LargeComponents large;
  for (const auto& nodes : components) {
    if (large.count == most || nodes.size() == 1 || nodes.size() * times_smaller < components[0].size())
      break;
    large.nodes.insert(large.nodes.end(), nodes.begin(), nodes.end()), ++large.count;
  }
  large.left_out = components.size() - large.count;
  return large;
}

double normalized_cut(const Graph& graph, const GraphClusters& clusters) {
  std::vector<double> leaving(clusters.k), masses(clusters.k);
  for (std::size_t node = 0; node < graph.nodes(); ++node) {
    const std::int32_t label = clusters.labels[node];
    if (label < 0) continue;
    masses[label] += graph.masses[node];
    for (const auto [to, weight] : graph[node]) leaving[label] += clusters.labels[to] != label ? weight : 0;
  }
  return std::inner_product(leaving.begin(), leaving.end(), masses.begin(), 0.0, std::plus(), std::divides());
}

std::vector<double> lowest_above_zero(Graph graph, std::size_t components, std::size_t count,
                                      const Random& random, Executor& executor) {
  if (count == 0) return {};
  const std::vector<double> values =
      lowest_modes(std::move(graph), components, components - 1 + count, random, executor).values;
  return {values.end() - static_cast<std::ptrdiff_t>(count), values.end()};
}

}  // namespace

GraphEmbedding embed_graph(const Graph& graph, std::size_t dimensions, const Random& random,
                           Executor& executor) {
  LargeComponents large = executor.timed("components", [&] {
    Trace::count_bytes(std::span(graph.edges).size_bytes());
    return large_components(connected_components(graph));
  });
  if (large.count > 1)
    executor.note(fmt::format("The graph falls into {} large parts that no edge joins.", large.count));
  if (large.left_out > 0) {
    executor.note(fmt::format("Left out {} node(s) in {} small part(s) that no edge joins to the rest.",
                              graph.nodes() - large.nodes.size(), large.left_out));
  }
  if (dimensions >= large.nodes.size())
    executor.note(
        fmt::format("{} nodes have only {} dimension(s).", large.nodes.size(), large.nodes.size() - 1));
  dimensions = std::min(dimensions, large.nodes.size() - 1);
  Spectrum found =
      lowest_modes(executor.timed("components", [&] { return take_nodes(graph, large.nodes, executor); }),
                   large.count, dimensions, random, executor);
  Matrix<float> vectors(graph.nodes(), dimensions, 0.0F);
  executor.parallel_for(large.nodes.size(), 8192, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      std::copy_n(found.vectors[i], dimensions, vectors[large.nodes[i]]);
  });
  return {{std::move(found.values), std::move(vectors)}, std::move(large.nodes)};
}

GraphClusters cluster_graph(const Graph& graph, std::size_t k, std::uint64_t seed, Executor& executor) {
  const GraphEmbedding embedding =
      embed_graph(graph, std::max<std::size_t>(k - 1, 1), Random(seed), executor);
  const Matrix<float> points = take_rows(embedding.spectrum.vectors, embedding.placed);
  KMeansOptions options;
  options.k = k, options.seed = seed, options.starts = 10;
  const Clustering found = cluster(Points(points), {}, options, executor);
  GraphClusters clusters{std::vector<std::int32_t>(graph.nodes(), -1), found.centers.rows()};
  for (std::size_t i = 0; i < found.labels.size(); ++i)
    clusters.labels[embedding.placed[i]] = static_cast<std::int32_t>(found.labels[i]);
  clusters.normalized_cut = normalized_cut(graph, clusters);
  return clusters;
}

CoarseGraph coarsen_graph(const Graph& graph, double ratio, const Random& random, Executor& executor) {
  constexpr std::size_t compared_values = 10, sweeps = 12;
  CoarseGraph coarse;
  auto components = connected_components(graph);
  executor.timed("coarsen", [&] {
    std::vector<std::uint32_t> order;
    for (const auto& nodes : components) order.insert(order.end(), nodes.begin(), nodes.end());
    const auto wanted = static_cast<std::size_t>(std::max(2.0, static_cast<double>(graph.nodes()) / ratio));
    Coarsener coarsener(take_nodes(graph, order, executor), sweeps, random, executor);
    while (coarsener.step(wanted, std::min(compared_values, wanted / 4)))
      Trace::count_bytes(8 * std::span(coarsener.graph().edges).size_bytes());
    while (coarsener.step(wanted)) {
    }
    if (coarsener.graph().nodes() > wanted)
      executor.note(fmt::format("Parts that no edge joins are never merged, so {} nodes are left.",
                                coarsener.graph().nodes()));
    const std::vector<std::uint32_t> owners = coarsener.owners();
    coarse.graph = coarsener.graph(), coarse.owners.resize(owners.size());
    for (std::size_t i = 0; i < order.size(); ++i) coarse.owners[order[i]] = owners[i];
  });

  const LargeComponents large = large_components(std::move(components));
  std::vector<std::uint32_t> merged;
  merged.reserve(large.nodes.size());
  for (const std::uint32_t node : large.nodes) merged.push_back(coarse.owners[node]);
  std::ranges::sort(merged);
  merged.erase(std::unique(merged.begin(), merged.end()), merged.end());
  const std::size_t count = std::min(compared_values, merged.size() - large.count);
  coarse.fine_values =
      lowest_above_zero(take_nodes(graph, large.nodes, executor), large.count, count, random, executor);
  coarse.coarse_values =
      lowest_above_zero(take_nodes(coarse.graph, merged, executor), large.count, count, random, executor);
  for (std::size_t i = 0; i < count; ++i) {
    if (coarse.fine_values[i] > 0 && coarse.coarse_values[i] > 0)
      coarse.scale *=
          std::pow(coarse.fine_values[i] / coarse.coarse_values[i], 1 / static_cast<double>(count));
  }
  coarse.scale = std::min(coarse.scale, 1.0);
  for (Graph::Edge& edge : coarse.graph.edges) edge.weight *= static_cast<float>(coarse.scale);
  for (double& value : coarse.coarse_values) value *= coarse.scale;
  return coarse;
}

Table table_of_nodes(const GraphFile& file, std::size_t dimensions, const Random& random,
                     Executor& executor) {
  Table table;
  table.source = file.source, table.rows = file.graph.nodes();
  Spectrum spectrum = embed_graph(file.graph, dimensions, random, executor).spectrum;
  Matrix<float>& vectors = hold_value(table, std::move(spectrum.vectors));
  // Slow modes count more, as in the time that a random walk takes between two nodes.
  const double highest = std::max(spectrum.values.back(), 1e-12);
  for (std::size_t c = 0; c < vectors.columns(); ++c) {
    const auto factor = static_cast<float>(1 / std::sqrt(spectrum.values[c] / highest + 0.01));
    for (std::size_t node = 0; node < table.rows; ++node) vectors[node][c] *= factor;
  }
  start_with_matrix(table, vectors.view());
  for (std::size_t c = 0; c < vectors.columns(); ++c)
    table.columns[c].name = fmt::format("spectral_{}", c + 1);
  auto& names = hold_value(table, std::vector<std::string>(table.rows));
  auto& degrees = hold_value(table, std::vector<double>(table.rows));
  for (std::size_t node = 0; node < table.rows; ++node)
    names[node] = file.name_of(node), degrees[node] = static_cast<double>(file.graph[node].size());
  table.columns.push_back(text_column("node", {names.begin(), names.end()}));
  table.columns.back().is_annotation = true;
  Column& degree = table.columns.emplace_back();
  degree.name = "neighbours", degree.numbers = {degrees.data(), table.rows, 1}, degree.is_annotation = true;
  return table;
}

}  // namespace lanewise::graph
