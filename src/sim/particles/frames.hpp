// Frames that move and turn within each other.
#pragma once

#include "sim/particles/swarm.hpp"
#include "sim/section.hpp"

namespace lanewise::sim {

class Frames {
 public:
  static constexpr std::size_t world = 0;

  explicit Frames(const Section& top);

  /// The frame that a key names; the world if it is absent.
  std::size_t named_by(const Section& section, std::string_view key) const;
  /// Of one frame, as seen from another.
  Pose pose(std::size_t of, std::size_t from, double time) const;

 private:
  struct Link {
    std::string name;
    std::size_t parent = world;
    Vec3 origin = {}, velocity = {}, axis = {0, 0, 1};
    double angle = 0, spin = 0;
  };
  struct Placement;

  Placement in_world(std::size_t frame, double time) const;

  std::vector<Link> links_{{"world"}};
};

}  // namespace lanewise::sim
