#include "tsne/multilevel.hpp"

#include <cmath>

#include "blocks/centers.hpp"
#include "blocks/coarsen.hpp"

namespace lanewise {
namespace {

/// Draws each row towards its links. One that is far off on the map counts little, as in t-SNE itself, so
/// that no row is stranded between two clusters.
void relax(Matrix<float>& positions, const Graph& links, const Executor& executor) {
  constexpr int sweeps = 3;
  Matrix<float> next(positions.rows(), 2);
  for (int sweep = 0; sweep < sweeps; ++sweep, std::swap(positions, next)) {
    executor.parallel_for(positions.rows(), 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        float x = 0, y = 0, total = 1;
        for (const Graph::Edge& link : links[row]) {
          const float dx = positions[link.to][0] - positions[row][0],
                      dy = positions[link.to][1] - positions[row][1];
          const float weight = 1 / (1 + (dx * dx + dy * dy) / 4);
          x += weight * dx, y += weight * dy, total += weight;
        }
        next[row][0] = positions[row][0] + x / total, next[row][1] = positions[row][1] + y / total;
      }
    });
  }
}

}  // namespace

Graph link_neighbors(const Matrix<std::uint32_t>& nearest, const Executor& executor) {
  std::vector<Arc> arcs(nearest.values().size());
  for (std::size_t i = 0; i < arcs.size(); ++i)
    arcs[i] = {static_cast<std::uint32_t>(i / nearest.columns()), nearest.values()[i], 1};
  return make_graph(nearest.rows(), std::move(arcs), executor);
}

CoarseRows::CoarseRows(const Matrix<float>& points, Graph links, std::size_t groups, const Random& random,
                       const Executor& executor)
    : links_(std::move(links)) {
  Coarsener coarsener(links_, 2, random, executor);
  while (coarsener.step(groups)) {
  }
  owners_ = coarsener.owners();
  means_ = Matrix<float>(coarsener.graph().nodes(), points.columns());
  move_to_means(points, Groups(owners_, means_.rows()), means_, executor);
  Trace::count_bytes(points.values().size_bytes() + std::span(links_.edges).size_bytes());
}

Matrix<float> CoarseRows::spread(std::span<const float> places, const Random& random,
                                 const Executor& executor) const {
  Matrix<float> positions(owners_.size(), 2);
  for (std::size_t row = 0; row < owners_.size(); ++row)
    std::copy_n(&places[2 * std::size_t{owners_[row]}], 2, positions[row]);
  relax(positions, links_, executor);
  // About the room that a mean has on its map.
  constexpr double jitter = 0.15;
  for (std::size_t i = 0; i < positions.values().size(); ++i)
    positions.values()[i] += static_cast<float>(jitter * random.normal(i));
  return positions;
}

}  // namespace lanewise
