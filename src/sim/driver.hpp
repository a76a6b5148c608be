// Runs a scene from its start, or its checkpoint, to its end.
#pragma once

#include "lanewise/sim.hpp"
#include "sim/scene.hpp"

namespace lanewise::sim {

/// The options' settings and seed are already in the scene.
SimResult run_scene(const Scene& scene, const SimOptions& options, const Context& context);

}  // namespace lanewise::sim
