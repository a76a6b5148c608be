// The particles that a run starts with.
#pragma once

#include "sim/model.hpp"

namespace lanewise::sim {

struct Bodies {
  std::vector<Vec3> positions;
  /// Each is empty if the source has none.
  std::vector<Vec3> velocities;
  std::vector<double> masses, charges;
  Species species;
  std::optional<Vec3> box;
  /// What an XYZ file says: the velocities are still momenta, for want of masses; its box is not periodic.
  bool has_momenta = false, is_open = false;
  /// Where a row came from, such as "start.xyz, line 7".
  std::function<std::string(std::size_t)> place;

  std::size_t size() const { return positions.size(); }
  Vec3 velocity(std::size_t row) const { return velocities.empty() ? Vec3() : velocities[row]; }
};

/// The last frame of an XYZ file, plain or extended.
Bodies read_xyz(const Source& text, Executor& executor);
Bodies read_body_table(const std::string& path, Executor& executor);

/// From the scene's [[particle]] tables, its start's file or one of these generators. `start_keys` are those
/// that the model reads from [start] itself, and `body_keys` those of a [[particle]] beyond its motion.
struct StartRules {
  Words generators, start_keys, body_keys;
  std::string default_species = "X";
  bool may_be_empty = false;
};
Bodies read_start(const Scene& scene, const StartRules& rules, Executor& executor);

Bodies generate(std::string_view generator, const Section& start, Words keys, const Random& random,
                const Executor& executor);

}  // namespace lanewise::sim
