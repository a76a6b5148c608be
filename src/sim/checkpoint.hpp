// A simulation and its record as one safetensors file.
#pragma once

#include "sim/record.hpp"
#include "sim/simulation.hpp"

namespace lanewise::sim {

using Fingerprint = std::map<std::string, std::string>;

void save_checkpoint(const std::string& path, const Fingerprint& fingerprint, Simulation& simulation,
                     const Record& record, Executor& executor);

/// A file that is refused leaves the simulation as it was.
Record load_checkpoint(const std::string& path, const Fingerprint& fingerprint, Simulation& simulation,
                       Executor& executor);

}  // namespace lanewise::sim
