// A simulation and its record as one safetensors file.
#pragma once

#include "io/checkpoint.hpp"
#include "sim/record.hpp"
#include "sim/simulation.hpp"

namespace lanewise::sim {

Checkpoint checkpoint_at(const std::string& path, Fingerprint fingerprint, double every_seconds);

void save_checkpoint(Checkpoint& checkpoint, Simulation& simulation, const Record& record,
                     Executor& executor);

/// A file that is refused leaves the simulation as it was.
Record load_checkpoint(const Checkpoint& checkpoint, Simulation& simulation, Executor& executor);

}  // namespace lanewise::sim
