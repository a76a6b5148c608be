// Moving between points and a regular grid with cubic B-splines.
#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace lanewise {

/// The four pieces of the cubic B-spline, by falling power.
alignas(16) inline constexpr float spline[4][4] = {{-1.0F / 6, 0.5F, -0.5F, 1.0F / 6},
                                                   {0.5F, -1.0F, 0.5F, 0.0F},
                                                   {-0.5F, 0.0F, 0.5F, 0.0F},
                                                   {1.0F / 6, 4.0F / 6, 1.0F / 6, 0.0F}};

/// The weight of one of four nodes for a point that is t past the second, and that weight's slope.
constexpr double spline_weight(int node, double t) {
  return ((spline[0][node] * t + spline[1][node]) * t + spline[2][node]) * t + spline[3][node];
}
constexpr double spline_slope(int node, double t) {
  return (3 * spline[0][node] * t + 2 * spline[1][node]) * t + spline[2][node];
}

/// Node (0, 0) lies at (left, bottom). Every point needs one node before it and two after it on each axis.
struct GridFrame {
  float left;
  float bottom;
  float spacing;
};

/// Clears the grid and spreads a unit charge from each point over the 4 x 4 nodes around it. `sorted` is
/// scratch space; a large map would need new pages for it at every call.
void spread_points(const Matrix<float>& positions, const GridFrame& frame, Matrix<float>& grid,
                   Matrix<float>& sorted, const Executor& executor);

/// On a grid a point feels its own charge, by an amount that depends on where in its cell it lies. Left in,
/// that force pins points to the grid and stalls the descent, so it is tabulated and taken out.
struct SelfEffect {
  static constexpr std::size_t steps = 32;

  SelfEffect() = default;
  /// `response` is the convolution of a unit charge at node (0, 0).
  explicit SelfEffect(const Matrix<float>& response);

  /// The slopes along x and y, per node, for each of steps x steps places in a cell.
  Matrix<float> slopes;
  double mean_potential = 0;
};

/// Sets `push` to minus half the gradient of the other points' potential, and returns that potential's sum.
double sample_potential(const Matrix<float>& grid, const GridFrame& frame, const SelfEffect& self,
                        const Matrix<float>& positions, Matrix<float>& push, const Executor& executor);

}  // namespace lanewise
