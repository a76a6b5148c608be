// Particles in fields, gravity, molecular dynamics and the Ising model. docs/sim.md has the scene's format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "lanewise/context.hpp"

namespace lanewise {

struct SimOptions {
  /// Such as "start.count = 1000". They win over the scene's own values.
  std::vector<std::string> settings = {};
  std::uint64_t seed = 0;
  /// By their endings: .xyz or .extxyz for frames, .csv or .tsv for observables, and .html for a page.
  std::vector<std::string> outputs = {};
  /// For g(r) of molecular dynamics, as .csv or .tsv.
  std::string rdf = {};
  /// The run goes on from this file if it exists, and keeps it up to date.
  std::string checkpoint = {};
  double checkpoint_seconds = 60;
};

struct Observable {
  std::string name;
  /// One for each frame.
  std::vector<double> values;
};

struct SimResult {
  std::string model;
  std::size_t steps = 0;
  /// Or spins; in the last frame.
  std::size_t particles = 0;
  /// "step", "time", "energy" and the model's others.
  std::vector<Observable> observables;
  Report report;
};

/// Runs a TOML scene. If the run blows up, the outputs get the frames so far, and an `InputError` follows.
SimResult simulate(const std::string& scene_path, const SimOptions& options = {},
                   const Context& context = {});

}  // namespace lanewise
