// The kernel's types and functions, and the CPU's vector form of its step.
#pragma once

#include <vector>

#include "sim/kernel_words.hpp"
#include "sim/vec3.hpp"

namespace lanewise::sim {

#include "sim/particles/particles.cl"

inline Triple narrowed(Vec3 a) {
  return {static_cast<float>(a[0]), static_cast<float>(a[1]), static_cast<float>(a[2])};
}
inline Vec3 widened(Triple a) { return {a.x, a.y, a.z}; }

/// Some of a swarm's slots, from a multiple of 16. The arrays start at its slot 0.
struct Flight {
  const Swarm* swarm;
  const Shape* shapes;
  /// Null if no field acts on a charge.
  const float* ratios;
  float* motion;
  std::size_t stride, begin, end;
  /// Null, or where the motion also goes as the `view` has it.
  float* seen = nullptr;
  const Pose* view = nullptr;
};

/// Steps the slots that meet no shape, and adds the others to `unmoved`. It knows nothing of births.
void fly_freely(const Flight& flight, const Tick& tick, std::vector<std::uint32_t>& unmoved);

}  // namespace lanewise::sim
