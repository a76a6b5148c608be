// The planes, spheres and boxes of a scene.
#pragma once

#include "sim/model.hpp"
#include "sim/particles/frames.hpp"

namespace lanewise::sim {

struct Shapes {
  Shapes(const Section& top, const Frames& frames);

  /// Points the swarm at those of a frame.
  void aim(Swarm& swarm, std::size_t frame) const;

  /// Refuses a shape in any other frame than these, as nothing could meet it.
  static void require_particles(const Section& top, const Frames& frames,
                                const std::vector<std::size_t>& homes);

  /// Sorted by their frames.
  std::vector<Shape> all;
  std::vector<std::size_t> frame_of;
  /// Of the spheres and boxes in the camera's frame.
  Outline outline;
};

}  // namespace lanewise::sim
