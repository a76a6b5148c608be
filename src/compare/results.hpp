// What `compare` measures on a device, and its file.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "io/source.hpp"
#include "probe/probe.hpp"

namespace lanewise::compare {

using Json = nlohmann::ordered_json;

struct Workload {
  /// It tells the size too, so equal names are equal work.
  std::string name;
  /// "npb" or "application".
  std::string level;
  probe::Figure seconds = {};
  Work work = {};
  /// About how many bytes it keeps going through.
  double footprint = 0;
  /// Of a benchmark, which has then verified; else 0.
  double mops = 0;
  /// Why it has no time. If it `failed`, the device could not do what it should.
  std::string problem = {};
  bool failed = false;
};

struct DeviceResult {
  std::string id, name, kind, driver;
  std::size_t memory_bytes = 0;
  /// None if the probe failed, and `problem` says why.
  std::optional<probe::Findings> findings = {};
  std::string problem = {};
  std::vector<Workload> workloads = {};

  const Workload* timed(const std::string& workload) const;
};

using Results = std::vector<DeviceResult>;
constexpr std::size_t most_devices = 64;

Json results_json(const Results& results);
Results read_results(const Source& source);

}  // namespace lanewise::compare
