#include "sim/particles/shapes.hpp"

namespace lanewise::sim {
namespace {

void add_rings(Outline& outline, Vec3 center, double radius) {
  constexpr std::size_t pieces = 48;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t end = 0; end < 2 * pieces; ++end) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(ceil_div(end, 2)) / pieces;
      outline.line_ends.push_back(center + along_axis(axis, radius * std::cos(angle)) +
                                  along_axis((axis + 1) % 3, radius * std::sin(angle)));
    }
  }
}

}  // namespace

Shapes::Shapes(const Section& top, const Frames& frames) {
  constexpr std::size_t most = 1000;
  const auto add = [&](const Section& entry, uint kind, Vec3 center, Vec3 extent) {
    const std::size_t frame = frames.named_by(entry, "frame");
    const auto place = std::ranges::upper_bound(frame_of, frame) - frame_of.begin();
    frame_of.insert(frame_of.begin() + place, frame);
    all.insert(all.begin() + place, {kind, narrowed(center), narrowed(extent),
                                     static_cast<float>(entry.number("restitution", Section::fraction, 1))});
  };
  const auto shows = [&](const Section& entry) {
    return frames.named_by(entry, "frame") == frames.named_by(top, "camera");
  };
  for (const Section& entry : top.tables("plane", {"point", "normal", "restitution", "frame"}, most))
    add(entry, SHAPE_PLANE, entry.vector("point", Vec3()), entry.direction("normal"));
  for (const Section& entry :
       top.tables("sphere", {"center", "radius", "inside", "restitution", "frame"}, most)) {
    const Vec3 center = entry.vector("center", Vec3());
    const double radius = entry.number("radius", Section::positive);
    add(entry, entry.truth("inside", false) ? SHAPE_HOLLOW : SHAPE_SPHERE, center, radius);
    if (shows(entry)) add_rings(outline, center, radius);
  }
  for (const Section& entry : top.tables("box", {"min", "max", "inside", "restitution", "frame"}, most)) {
    const Vec3 low = entry.vector("min"), high = entry.vector("max");
    if (std::ranges::min(high - low) <= 0) entry.refuse("max", "must lie above min on all three axes");
    if (shows(entry)) outline.add_box(low, high);
    if (!entry.truth("inside", false)) {
      add(entry, SHAPE_BOX, 0.5 * (low + high), 0.5 * (high - low));
      continue;
    }
    for (std::size_t axis = 0; axis < 3; ++axis)
      add(entry, SHAPE_PLANE, low, along_axis(axis)), add(entry, SHAPE_PLANE, high, along_axis(axis, -1));
  }
}

void Shapes::require_particles(const Section& top, const Frames& frames,
                               const std::vector<std::size_t>& homes) {
  for (const char* kind : {"plane", "sphere", "box"}) {
    for (const Section& entry : top.tables(kind, {}, SIZE_MAX)) {
      if (std::ranges::count(homes, frames.named_by(entry, "frame")) > 0) continue;
      entry.refuse("frame",
                   "must be one that particles live in, as no others meet the shape; see start.frame and an "
                   "emitter's carried");
    }
  }
}

void Shapes::aim(Swarm& swarm, std::size_t frame) const {
  const auto own = std::ranges::equal_range(frame_of, frame);
  swarm.first_shape = own.begin() - frame_of.begin(), swarm.shapes = own.size();
}

}  // namespace lanewise::sim
