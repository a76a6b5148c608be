// The lowest eigenvectors of a graph's normalised Laplacian.
#pragma once

#include "base/random.hpp"
#include "blocks/graph.hpp"

namespace lanewise::graph {

constexpr std::size_t most_eigenvectors = 200;

struct Spectrum {
  /// Ascending, without the constant vector's 0.
  std::vector<double> values;
  /// A row for each node. Weighted by mass, each column has the mean 0 and the mean square 1.
  Matrix<float> vectors;
};

/// `count` is below the number of nodes, and there are at most `most_eigenvectors` components.
Spectrum lowest_modes(Graph graph, std::size_t components, std::size_t count, const Random& random,
                      Executor& executor);

}  // namespace lanewise::graph
