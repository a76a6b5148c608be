// Multilevel spectral coarsening, after Zhao, Zhang and Feng (WSDM 2021). Smoothed random vectors stand in
// for the Laplacian's low eigenvectors, and neighbours on which they agree are merged.
#pragma once

#include <optional>

#include "base/random.hpp"
#include "blocks/graph.hpp"

namespace lanewise {

class Coarsener {
 public:
  /// More sweeps follow the eigenvectors more closely.
  Coarsener(Graph graph, std::size_t sweeps, const Random& random, const Executor& executor);

  /// Merges nodes in twos and threes, but leaves at least `fewest`. Returns the graph before, or none if
  /// nothing could be merged. So many of the most loosely attached stay as they are, since each may hold an
  /// eigenvector.
  std::optional<Graph> step(std::size_t fewest, std::size_t spared = 0);

  const Graph& graph() const { return graph_; }
  /// For each step so far, the nodes that it merged.
  const std::vector<Groups>& steps() const { return steps_; }
  /// For each of the first graph's nodes, the present one that holds it.
  std::vector<std::uint32_t> owners() const;
  /// The first graph's nodes, with all that were ever merged side by side.
  std::vector<std::uint32_t> nested_order() const;

 private:
  void smooth(std::size_t sweeps);
  Groups match(std::size_t fewest, std::span<const std::uint32_t> spared) const;

  Graph graph_;
  std::size_t sweeps_;
  const Executor& executor_;
  Matrix<float> vectors_;
  std::vector<Groups> steps_;
};

}  // namespace lanewise
