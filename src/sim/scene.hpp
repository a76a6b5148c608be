// What every scene has, whatever its model.
#pragma once

#include <filesystem>
#include <map>

#include "base/executor.hpp"
#include "io/source.hpp"
#include "sim/section.hpp"

namespace lanewise::sim {

constexpr std::size_t max_scene_bytes = 16 << 20, max_particles = 200'000'000, max_frames = 1'000'000;

struct Scene {
  /// Files that the scene names are looked for from `folder`.
  Scene(const Source& text, std::filesystem::path folder, const std::vector<std::string>& settings,
        std::uint64_t seed);
  static Scene from_file(const std::string& path, const std::vector<std::string>& settings,
                         std::uint64_t seed, const Executor& executor);

  /// Refuses keys that are neither these nor common to all models.
  Section top(Words keys) const;
  /// Empty if the start names none.
  std::string start_file() const;

  /// A hash for each key that a checkpoint's state depends on.
  std::map<std::string, std::string> fingerprint() const;

  std::string name;
  std::filesystem::path folder;
  Value root;
  std::uint64_t seed;
  std::string model;
};

/// How far a scene runs, and the steps between its frames.
struct Schedule {
  explicit Schedule(const Scene& scene);

  std::size_t steps, every;
};

}  // namespace lanewise::sim
