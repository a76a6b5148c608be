// The frames that a page plays: a bounded sample of a run, however large and long it is.
#pragma once

#include "sim/model.hpp"

namespace lanewise::sim {

struct Film {
  static constexpr std::size_t most_points = 8000, most_side = 512, spins_a_value = 16;

  /// Keeps every frame at first, and every second of those whenever there are too many.
  void offer(const Frame& frame, std::uint32_t index);

  /// Of each frame that is kept: its index among all, and how many values it has.
  std::vector<std::uint32_t> indices, sizes;
  /// Each point's x, y, z and speed; or the spins of a corner as bits, where each row starts a new value.
  std::vector<float> values;
};

/// The share of the particles that a film has. In a periodic box they are a slab, so that order shows.
double filmed_share(const Frame& frame);

}  // namespace lanewise::sim
