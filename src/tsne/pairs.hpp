// Repulsion summed pair by pair. Each function returns its kernel's sum over ordered pairs of different
// points.
#pragma once

#include <algorithm>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "tsne/bounds.hpp"

namespace lanewise {

/// Sets `push` from all pairs.
double repel_all_pairs(const Matrix<float>& positions, Matrix<float>& push, const Executor& executor);

/// The part of 1 / (1 + r^2) that a coarse grid cannot hold. What remains is that kernel's Taylor
/// polynomial in r^2 about the cutoff, so it is smooth and joins the kernel with three derivatives.
inline double near_kernel(double squared_distance, double cutoff) {
  const double u = std::max(0.0, cutoff * cutoff - squared_distance) / (1 + cutoff * cutoff);
  return u * u * u * u / (1 + squared_distance);
}

/// Adds the force of `near_kernel` to `push`.
double repel_near_pairs(const Matrix<float>& positions, const Bounds& bounds, float cutoff,
                        Matrix<float>& push, const Executor& executor);

}  // namespace lanewise
