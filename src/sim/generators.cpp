#include <fmt/core.h>

#include "base/memory.hpp"
#include "sim/bodies.hpp"

namespace lanewise::sim {
namespace {

/// `least_bytes` is what a particle takes at the least, in the models that start this way.
void require_memory(const Section& start, std::string_view key, double count, double least_bytes) {
  const auto usable = static_cast<double>(usable_memory());
  if (count * least_bytes <= usable) return;
  start.refuse(key, fmt::format("needs at least {:.1f} GB, and this process has {:.1f}; take fewer particles",
                                count * least_bytes / 1e9, usable / 1e9));
}

/// make(row, its own random numbers) gives a position and a velocity.
template <class Make>
Bodies make_each(std::size_t count, const Random& random, const Executor& executor, const Make& make) {
  Bodies bodies;
  bodies.positions.resize(count), bodies.velocities.resize(count);
  executor.parallel_for(count, 1 << 14, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row)
      std::tie(bodies.positions[row], bodies.velocities[row]) = make(row, random.stream(row));
  });
  return bodies;
}

Bodies ball(const Section& start, const Random& random, const Executor& executor) {
  const Vec3 center = start.vector("center", Vec3()), velocity = start.vector("velocity", Vec3());
  const double radius = start.number("radius", Section::not_negative, 1),
               spread = start.number("spread", Section::not_negative, 0);
  const std::size_t count = start.whole("count", 1, max_particles);
  require_memory(start, "count", static_cast<double>(count), 72);
  return make_each(count, random, executor, [&](std::size_t, const Random& own) {
    return std::pair(center + radius * std::cbrt(own.uniform(0)) * random_direction(own, 1),
                     velocity + spread * std::cbrt(own.uniform(3)) * random_direction(own, 4));
  });
}

/// Aarseth, Hénon and Wielen (1974), for G = M = 1 and E = -1/4. Each body takes its own share of the mass
/// profile, which quiets the potential energy, and the kinetic energy is set to its expected value.
Bodies plummer(const Section& start, const Random& random, const Executor& executor) {
  constexpr double scale = 3 * std::numbers::pi / 16;
  const std::size_t count = start.whole("count", 2, max_particles);
  require_memory(start, "count", static_cast<double>(count), 150);
  const double share = 1 / static_cast<double>(count);
  Bodies bodies = make_each(count, random, executor, [&](std::size_t row, const Random& own) {
    const double radius = scale / std::sqrt(std::pow((static_cast<double>(row) + 0.5) * share, -2.0 / 3) - 1);
    double speed = 0;
    for (std::size_t draw = 4;; draw += 2) {
      speed = own.uniform(draw);
      if (0.1 * own.uniform(draw + 1) < speed * speed * std::pow(1 - speed * speed, 3.5)) break;
    }
    return std::pair(radius * random_direction(own, 0),
                     speed * std::sqrt(2 / std::hypot(radius, scale)) * random_direction(own, 2));
  });
  Vec3 center, drift;
  for (std::size_t row = 0; row < count; ++row)
    center += share * bodies.positions[row], drift += share * bodies.velocities[row];
  double kinetic = 0;
  for (Vec3& velocity : bodies.velocities)
    velocity = velocity - drift, kinetic += share * dot(velocity, velocity) / 2;
  for (Vec3& velocity : bodies.velocities) velocity = std::sqrt(0.25 / kinetic) * velocity;
  for (Vec3& position : bodies.positions) position = position - center;
  return bodies;
}

Bodies fcc(const Section& start) {
  const Vec3 cells = start.sizes("cells", 3, true);
  if (4 * cells[0] * cells[1] * cells[2] > max_particles)
    start.refuse("cells", fmt::format("gives {:.10g} atoms, and the limit is {}",
                                      4 * cells[0] * cells[1] * cells[2], max_particles));
  require_memory(start, "cells", 4 * cells[0] * cells[1] * cells[2], 200);
  const double side = std::cbrt(4 / start.number("density", Section::positive));
  Bodies bodies;
  bodies.box = side * cells;
  for (double z = 0; z < cells[2]; ++z) {
    for (double y = 0; y < cells[1]; ++y) {
      for (double x = 0; x < cells[0]; ++x) {
        for (const Vec3 site : {Vec3(), Vec3(0.5, 0.5, 0), Vec3(0.5, 0, 0.5), Vec3(0, 0.5, 0.5)})
          bodies.positions.push_back(side * (Vec3(x, y, z) + site));
      }
    }
  }
  return bodies;
}

}  // namespace

Bodies generate(std::string_view generator, const Section& start, Words keys, const Random& random,
                const Executor& executor) {
  const auto allowing = [&](const Words& own) {
    keys.insert(keys.end(), own.begin(), own.end());
    return start.allow(keys);
  };
  if (generator == "plummer") return plummer(allowing({"count"}), random, executor);
  if (generator == "fcc") return fcc(allowing({"cells", "density"}));
  return ball(allowing({"count", "center", "radius", "velocity", "spread"}), random, executor);
}

}  // namespace lanewise::sim
