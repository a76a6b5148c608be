// What a run has gathered for its outputs so far.
#pragma once

#include "lanewise/sim.hpp"
#include "sim/film.hpp"

namespace lanewise::sim {

struct Record {
  /// What it gathers beside the observables.
  enum Kept : std::uint64_t { trajectory = 1, page = 2, rdf = 4 };

  std::size_t frames() const { return columns == 0 ? 0 : rows.size() / columns; }

  std::uint64_t kept = 0;
  /// The observables, frame after frame.
  std::vector<double> rows = {};
  std::uint64_t columns = 0;
  Film film = {};
  std::vector<double> rdf_sums = {};
  std::uint64_t rdf_frames = 0;
  /// Of the whole frames in the trajectory.
  std::uint64_t trajectory_bytes = 0, trajectory_crc = 0;
};

/// `message` is shown above the plot.
std::string sim_page(const Scene& scene, const Model& model, const Film& film, const SimResult& result,
                     const std::string& message);

}  // namespace lanewise::sim
