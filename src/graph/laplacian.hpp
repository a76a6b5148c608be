// The normalised Laplacian A, for which (A x)[i] is the sum of weight x (x[i] - x[j]) over i's edges, divided
// by i's mass.
#pragma once

#include "blocks/graph.hpp"

namespace lanewise::graph {

struct Blend {
  float of_product, of_x, of_y;
};

/// y = of_product A x + of_x x + of_y y for these nodes, where both have a multiple of 16 columns. `y` is the
/// first node's row.
void apply_laplacian(const Graph& graph, const Matrix<float>& x, float* y, Blend blend, std::size_t begin,
                     std::size_t end);

}  // namespace lanewise::graph
