// A vector in space.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "base/random.hpp"

namespace lanewise::sim {

struct Vec3 : std::array<double, 3> {
  constexpr Vec3(double x = 0, double y = 0, double z = 0) : array{x, y, z} {}

  friend Vec3 operator+(Vec3 a, Vec3 b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
  friend Vec3 operator-(Vec3 a, Vec3 b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
  friend Vec3 operator*(double k, Vec3 a) { return {k * a[0], k * a[1], k * a[2]}; }
  void operator+=(Vec3 other) { *this = *this + other; }
};

inline double dot(Vec3 a, Vec3 b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(Vec3 a) { return std::hypot(a[0], a[1], a[2]); }
inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
inline Vec3 along_axis(std::size_t axis, double size = 1) {
  Vec3 made;
  made[axis] = size;
  return made;
}

/// Takes the draws at `index` and the next.
inline Vec3 random_direction(const Random& random, std::uint64_t index) {
  const double z = 2 * random.uniform(index) - 1, angle = 2 * std::numbers::pi * random.uniform(index + 1);
  return {std::sqrt(1 - z * z) * std::cos(angle), std::sqrt(1 - z * z) * std::sin(angle), z};
}

}  // namespace lanewise::sim
