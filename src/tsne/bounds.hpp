// The square that holds a map.
#pragma once

#include <algorithm>
#include <limits>

#include "base/buffer.hpp"

namespace lanewise {

struct Bounds {
  static constexpr float far = std::numeric_limits<float>::max();

  float left = far, bottom = far, right = -far, top = -far;

  float span() const { return std::max(right - left, top - bottom); }

  void include(const Bounds& other) {
    left = std::min(left, other.left);
    bottom = std::min(bottom, other.bottom);
    right = std::max(right, other.right);
    top = std::max(top, other.top);
  }
};

inline Bounds bounds_of(const Matrix<float>& positions) {
  Bounds bounds;
  for (std::size_t i = 0; i < positions.rows(); ++i) {
    bounds.include({positions[i][0], positions[i][1], positions[i][0], positions[i][1]});
  }
  return bounds;
}

}  // namespace lanewise
