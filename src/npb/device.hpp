// What the benchmarks share on a device.
#pragma once

#include <numeric>

#include "gpu/array.hpp"

namespace lanewise::npb {

using Doubles = gpu::Array<double>;

inline constexpr gpu::Program npb_kernels{
    "npb/kernels.cl",
#include "embedded/kernels.cl.inc"
};

/// `parts` has up to a group's count of values.
inline void queue_dot(const Doubles& a, const Doubles& b, Doubles& parts) {
  a.device().launch(npb_kernels, "dot_parts", {parts.size()}, a, b, a.size(), parts);
}

inline double dot(const Doubles& a, const Doubles& b) {
  Doubles parts(a.device(), std::min(gpu::items(a.size()).count, gpu::group_size));
  queue_dot(a, b, parts);
  const Matrix<double> values = parts.read();
  return std::accumulate(values[0], values[0] + parts.size(), 0.0);
}

inline void scale_into(const Doubles& from, double factor, bool adds, Doubles& to) {
  to.device().launch(npb_kernels, "scale_into", gpu::items(to.size()), from, to.size(), factor,
                     unsigned{adds}, to);
}

}  // namespace lanewise::npb
