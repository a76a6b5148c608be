#include "sim/particles/frames.hpp"

#include <fmt/core.h>

#include "io/cells.hpp"

namespace lanewise::sim {

/// A `Pose` in float64, but with the rotation's columns.
struct Frames::Placement {
  Vec3 rotate(Vec3 a) const { return a[0] * axes[0] + a[1] * axes[1] + a[2] * axes[2]; }
  Vec3 unrotate(Vec3 a) const { return {dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)}; }

  Placement around(const Placement& inner) const {
    const Vec3 arm = rotate(inner.origin);
    return {{rotate(inner.axes[0]), rotate(inner.axes[1]), rotate(inner.axes[2])},
            origin + arm,
            velocity + rotate(inner.velocity) + cross(spin, arm),
            spin + rotate(inner.spin)};
  }
  Placement inverse() const {
    return {{unrotate(along_axis(0)), unrotate(along_axis(1)), unrotate(along_axis(2))},
            unrotate(-1 * origin),
            unrotate(cross(spin, origin) - velocity),
            unrotate(-1 * spin)};
  }

  std::array<Vec3, 3> axes{along_axis(0), along_axis(1), along_axis(2)};
  Vec3 origin = {}, velocity = {}, spin = {};
};

Frames::Frames(const Section& top) {
  constexpr std::size_t most_frames = 100;
  const auto entries =
      top.tables("frame", {"name", "parent", "origin", "velocity", "axis", "angle", "spin"}, most_frames);
  for (const Section& entry : entries) {
    const std::string name = lower_case(entry.text("name"));
    if (std::ranges::count(links_, name, &Link::name) > 0)
      entry.refuse("name", "is already that of a frame; choose another");
    links_.push_back({name, world, entry.vector("origin", Vec3()), entry.vector("velocity", Vec3()),
                      entry.direction("axis", along_axis(2)), entry.number("angle", Section::any, 0),
                      entry.number("spin", Section::any, 0)});
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    links_[i + 1].parent = named_by(entries[i], "parent");
    for (std::size_t above = links_[i + 1].parent; above != world; above = links_[above].parent)
      if (above == i + 1) entries[i].refuse("parent", "puts the frame within itself; name another");
  }
}

std::size_t Frames::named_by(const Section& section, std::string_view key) const {
  const auto found = std::ranges::find(links_, lower_case(section.text(key, "world")), &Link::name);
  if (found == links_.end())
    section.refuse(key, fmt::format("is \"{}\", and no [[frame]] has that name", excerpt(section.text(key))));
  return found - links_.begin();
}

Frames::Placement Frames::in_world(std::size_t frame, double time) const {
  Placement whole;
  for (; frame != world; frame = links_[frame].parent) {
    const Link& link = links_[frame];
    Placement own{.origin = link.origin + time * link.velocity,
                  .velocity = link.velocity,
                  .spin = link.spin * link.axis};
    const double angle = link.angle + time * link.spin;
    for (Vec3& a : own.axes)
      a = std::cos(angle) * a + std::sin(angle) * cross(link.axis, a) +
          (1 - std::cos(angle)) * dot(link.axis, a) * link.axis;
    whole = own.around(whole);
  }
  return whole;
}

Pose Frames::pose(std::size_t of, std::size_t from, double time) const {
  const Placement p = of == from ? Placement() : in_world(from, time).inverse().around(in_world(of, time));
  const auto row = [&](std::size_t i) { return narrowed(p.unrotate(along_axis(i))); };
  return {row(0), row(1), row(2), narrowed(p.origin), narrowed(p.velocity), narrowed(p.spin)};
}

}  // namespace lanewise::sim
