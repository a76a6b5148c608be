// The push of all points on each: the sum over j of q_ij^2 (y_i - y_j), with q_ij = 1 / (1 + |y_i - y_j|^2).
#pragma once

#include <cstddef>
#include <optional>

#include "base/ranks.hpp"
#include "blocks/convolution.hpp"
#include "tsne/bounds.hpp"
#include "tsne/grid.hpp"

namespace lanewise {

struct GridPlan {
  std::size_t side = 0;
  float spacing = 0;
  /// Pairs nearer than this are corrected one by one; 0 when the grid is fine enough alone.
  float cutoff = 0;

  bool operator==(const GridPlan&) const = default;
};

/// The grid never has more than a fixed number of nodes a point, however wide the map grows.
GridPlan plan_grid(std::size_t points, float span);

/// The filter that undoes spreading and sampling, which each blur by the spline's spectrum.
double unblur(double angle);

/// In a young, tiny map the kernel is nearly 1 everywhere; only its rise over this floor fits float32.
double kernel_floor(const GridPlan& plan);
/// With q, less that floor and the near pairs' part.
GridConvolution make_convolution(const GridPlan& plan, const Executor& executor);
GridFrame frame_around(const Bounds& bounds, const GridPlan& plan);

Work all_pairs_work(std::size_t points);
/// Of spreading and sampling, without the convolution and the near pairs.
Work grid_points_work(std::size_t points);

class Repulsion {
 public:
  /// Fills `push` (n x 2) and returns Z, the sum of q_ij over all i != j. The bounds hold all ranks' points.
  double compute(const Matrix<float>& positions, const Bounds& bounds, Matrix<float>& push,
                 const Executor& executor, Ranks& ranks = Ranks::alone());

 private:
  void prepare(const GridPlan& plan, const Executor& executor);
  double sum_on_grid(const Matrix<float>& positions, const Share& share, const Bounds& bounds,
                     Matrix<float>& push, const Executor& executor);

  GridPlan plan_;
  std::optional<GridConvolution> convolution_;
  SelfEffect self_;
  Matrix<float> grid_, sorted_;
};

}  // namespace lanewise
