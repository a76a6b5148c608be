#include "blocks/graph.hpp"

#include <algorithm>

namespace lanewise {
namespace {

/// `list(begin, end, edges, counts)` fills in the edges of those nodes, and how many each has.
template <class List>
Graph collect_edges(std::size_t nodes, const Executor& executor, const List& list) {
  // Few parts, as each of a contraction has an index for all the groups.
  const std::size_t grain = std::max<std::size_t>(ceil_div(nodes, 32), 1024);
  Graph graph{std::vector<std::size_t>(nodes + 1), {}, std::vector<float>(nodes)};
  auto parts = executor.map_chunks(nodes, grain, [&](std::size_t begin, std::size_t end) {
    Buffer<Graph::Edge> edges;
    list(begin, end, edges, graph.starts.data() + 1);
    return edges;
  });
  std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
  graph.edges.resize(graph.starts.back());
  executor.parallel_for(parts.size(), 1, [&](std::size_t part, std::size_t) {
    std::ranges::copy(std::exchange(parts[part], {}), graph.edges.data() + graph.starts[part * grain]);
  });
  return graph;
}

/// For a pass over scattered nodes, which has come to the i-th.
[[gnu::always_inline]] inline void prefetch_edges(const Graph& graph, std::span<const std::uint32_t> nodes,
                                                  std::size_t i) {
  if (i + 16 >= nodes.size()) return;
  __builtin_prefetch(&graph.starts[nodes[i + 16]]);
  __builtin_prefetch(graph.edges.data() + graph.starts[nodes[i + 8]]);
}

}  // namespace

float Graph::degree(std::size_t node) const {
  double sum = 0;
  for (const Edge& edge : (*this)[node]) sum += edge.weight;
  return static_cast<float>(sum);
}

Buffer<float> Graph::attachments(const Executor& executor) const {
  Buffer<float> shares(nodes());
  executor.parallel_for(nodes(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t node = begin; node < end; ++node) shares[node] = degree(node) / masses[node];
  });
  return shares;
}

Graph make_graph(std::size_t nodes, std::vector<Arc> arcs, const Executor& executor) {
  // An arc is listed at its head too, with its sign turned.
  std::vector<std::size_t> starts(nodes + 2);
  std::vector<float> loops(nodes);
  for (const Arc& arc : arcs) loops[arc.from] += arc.from == arc.to ? arc.weight : 0;
  std::erase_if(arcs, [](const Arc& arc) { return arc.from == arc.to || arc.weight == 0; });
  for (const Arc& arc : arcs) ++starts[arc.from + 2], ++starts[arc.to + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Buffer<Graph::Edge> ends(starts.back());
  for (const Arc& arc : std::exchange(arcs, {})) {
    ends[starts[arc.from + 1]++] = {arc.to, arc.weight};
    ends[starts[arc.to + 1]++] = {arc.from, -arc.weight};
  }
  Graph graph =
      collect_edges(nodes, executor, [&](std::size_t first, std::size_t last, auto& edges, auto* counts) {
        edges.reserve(starts[last] - starts[first]);
        for (std::size_t node = first; node < last; ++node) {
          const std::span own(ends.data() + starts[node], ends.data() + starts[node + 1]);
          std::ranges::sort(own, {},
                            [](const Graph::Edge& end) { return std::pair(end.to, std::abs(end.weight)); });
          for (auto end = own.begin(); end != own.end();) {
            const std::uint32_t to = end->to;
            float out = 0, in = 0;
            for (; end != own.end() && end->to == to; ++end)
              (end->weight > 0 ? out : in) += std::abs(end->weight);
            edges.push_back({to, std::max(out, in)}), ++counts[node];
          }
        }
      });
  for (std::size_t node = 0; node < nodes; ++node)
    graph.masses[node] = graph[node].empty() && loops[node] == 0 ? 1 : graph.degree(node) + loops[node];
  return graph;
}

Graph contract(const Graph& graph, const Groups& groups, const Executor& executor) {
  const std::vector<std::uint32_t> group_of = groups.keys();
  Graph coarse = collect_edges(
      groups.size(), executor, [&](std::size_t begin, std::size_t end, auto& edges, auto* counts) {
        std::size_t most = 0, size = 0;
        for (std::size_t i = groups.start(begin); i < groups.start(end); ++i)
          most += graph[groups.members()[i]].size();
        edges.resize(most + 1);
        // Where the edge to each group was last put. Whether one is new cannot be predicted, so nothing
        // branches on it.
        std::vector<std::uint32_t> places(groups.size());
        for (std::size_t group = begin; group < end; ++group) {
          Graph::Edge* own = edges.data() + size;
          std::uint32_t count = 0;
          for (const std::uint32_t member : groups[group]) {
            for (const auto [fine, weight] : graph[member]) {
              const std::uint32_t to = group_of[fine], earlier = std::min(places[to], count);
              own[count] = {to, 0};
              const std::uint32_t place = places[to] = count - (own[earlier].to == to) * (count - earlier);
              own[place].weight += weight;
              count += (place == count) & (to != group);
            }
          }
          size += counts[group] = count;
        }
        edges.resize(size);
      });
  for (std::size_t node = 0; node < graph.nodes(); ++node)
    coarse.masses[group_of[node]] += graph.masses[node];
  return coarse;
}

std::vector<std::vector<std::uint32_t>> connected_components(const Graph& graph) {
  std::vector<std::vector<std::uint32_t>> components;
  std::vector<std::uint8_t> is_reached(graph.nodes());
  for (std::uint32_t first = 0; first < graph.nodes(); ++first) {
    if (std::exchange(is_reached[first], 1) != 0) continue;
    std::vector<std::uint32_t>& reached = components.emplace_back(1, first);
    for (std::size_t next = 0; next < reached.size(); ++next) {
      prefetch_edges(graph, reached, next);
      for (const Graph::Edge& edge : graph[reached[next]]) {
        if (std::exchange(is_reached[edge.to], 1) == 0) reached.push_back(edge.to);
      }
    }
  }
  return components;
}

Graph take_nodes(const Graph& graph, std::span<const std::uint32_t> nodes, const Executor& executor) {
  Buffer<std::uint32_t> place(graph.nodes());
  for (std::uint32_t i = 0; i < nodes.size(); ++i) place[nodes[i]] = i;
  Graph taken{std::vector<std::size_t>(nodes.size() + 1), {}, std::vector<float>(nodes.size())};
  for (std::size_t i = 0; i < nodes.size(); ++i)
    taken.starts[i + 1] = taken.starts[i] + graph[nodes[i]].size();
  taken.edges.resize(taken.starts.back());
  executor.parallel_for(nodes.size(), 4096, [&](std::size_t begin, std::size_t end) {
    Graph::Edge* edge = taken.edges.data() + taken.starts[begin];
    for (std::size_t i = begin; i < end; ++i) {
      prefetch_edges(graph, nodes, i);
      for (const auto [to, weight] : graph[nodes[i]]) *edge++ = {place[to], weight};
      taken.masses[i] = graph.masses[nodes[i]];
    }
  });
  return taken;
}

}  // namespace lanewise
