// Moving between points and a regular grid with cubic B-splines.
#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace lanewise {

/// Node (0, 0) lies at (left, bottom). Every point needs one node before it and two after it on each axis.
struct GridFrame {
  float left;
  float bottom;
  float spacing;
};

/// Clears the grid and spreads a unit charge from each point over the 4 x 4 nodes around it.
void spread_points(const Matrix<float>& positions, const GridFrame& frame, Matrix<float>& grid,
                   const Executor& executor);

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
