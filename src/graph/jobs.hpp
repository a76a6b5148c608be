// What users ask of a graph: an embedding, clusters, and a smaller graph like it.
#pragma once

#include "graph/read.hpp"
#include "graph/spectrum.hpp"

namespace lanewise::graph {

struct GraphEmbedding {
  /// With a row for every node, and fewer columns than asked if there are too few nodes.
  Spectrum spectrum;
  /// Those of the large components. The rest would only crowd out the eigenvectors, and are at 0.
  std::vector<std::uint32_t> placed;
};

GraphEmbedding embed_graph(const Graph& graph, std::size_t dimensions, const Random& random,
                           Executor& executor);

struct GraphClusters {
  /// From 0, largest first; -1 for a node that was not placed.
  std::vector<std::int32_t> labels;
  std::size_t k = 0;
  /// The sum over the clusters of the weight that leaves one, as a share of its mass (Shi and Malik, 2000).
  double normalized_cut = 0;
};

GraphClusters cluster_graph(const Graph& graph, std::size_t k, std::uint64_t seed, Executor& executor);

struct CoarseGraph {
  Graph graph;
  std::vector<std::uint32_t> owners;
  /// Merging stiffens a graph, so the summed weights were multiplied by this, which fits the eigenvalues.
  double scale = 1;
  /// The lowest ten of both graphs, without the zeros.
  std::vector<double> fine_values, coarse_values;
};

CoarseGraph coarsen_graph(const Graph& graph, double ratio, const Random& random, Executor& executor);

/// For `map`: each node's name and degree, to be shown, and its embedding as the features.
Table table_of_nodes(const GraphFile& file, std::size_t dimensions, const Random& random, Executor& executor);

}  // namespace lanewise::graph
