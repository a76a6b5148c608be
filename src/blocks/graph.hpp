// An undirected graph with weights.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/indices.hpp"

namespace lanewise {

/// An edge is listed at both its ends, and none is a loop.
struct Graph {
  struct Edge {
    std::uint32_t to;
    float weight;
  };

  std::size_t nodes() const { return masses.size(); }
  std::span<const Edge> operator[](std::size_t node) const {
    return {edges.data() + starts[node], edges.data() + starts[node + 1]};
  }
  float degree(std::size_t node) const;
  /// Each node's degree over its mass.
  Buffer<float> attachments(const Executor& executor) const;

  std::vector<std::size_t> starts{0};
  Buffer<Edge> edges;
  /// A node's degree at first, and the sum of its members' after merging. Never 0.
  std::vector<float> masses;
};

struct Arc {
  std::uint32_t from, to;
  float weight;
};

/// Arcs in one direction add up, and an edge takes the heavier of its two directions. A loop only adds to
/// its node's mass.
Graph make_graph(std::size_t nodes, std::vector<Arc> arcs, const Executor& executor);

/// A node for each group, with the edges between groups added up.
Graph contract(const Graph& graph, const Groups& groups, const Executor& executor);

/// Each one's nodes, breadth first.
std::vector<std::vector<std::uint32_t>> connected_components(const Graph& graph);

/// These nodes in this order. They must make up whole components.
Graph take_nodes(const Graph& graph, std::span<const std::uint32_t> nodes, const Executor& executor);

}  // namespace lanewise
