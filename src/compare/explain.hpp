// What the results mean: what binds each workload, why one device wins, and what has slowed down.
#pragma once

#include "compare/results.hpp"

namespace lanewise::compare {

/// A workload's place under a device's roof.
struct Standing {
  Standing(const probe::Limits& limits, const Work& work, double seconds);

  bool is_memory_bound;
  /// Of the limit that is nearer. It passes 1 where data stays in a cache, or work is skipped.
  double share;
};

/// One for each device, and no two the same.
std::vector<std::string> labels_of(const Results& results);
/// Of all workloads, each once.
std::vector<std::string> workload_names(const Results& results);

std::string explanation(const Results& results, const std::string& workload);

/// Each line tells of one. Throws if the two have no device and workload in common.
std::vector<std::string> slowdowns(const Results& now, const Results& before, bool wants_every_device);

std::string report_page(const Results& results, const std::vector<std::string>& slower);

}  // namespace lanewise::compare
