// Runs and verifies the NAS Parallel Benchmarks.
#pragma once

#include <array>
#include <optional>

#include "npb/benchmark.hpp"

namespace lanewise::npb {

constexpr std::array<std::string_view, 8> benchmark_names{"ep", "cg", "mg", "ft", "is", "bt", "sp", "lu"};

/// Such as "CG, class A".
std::string title_of(std::size_t benchmark, std::size_t size);
/// With its references. Both are places, in `benchmark_names` and `class_letters`.
Problem problem_of(std::size_t benchmark, std::size_t size);

struct Check {
  std::string name;
  double value, reference, difference;
  bool holds;
};

struct Outcome {
  std::vector<Check> checks;
  double seconds = 0;
  /// Only if all checks hold.
  std::optional<double> mops;
  Report report;
};

/// Refuses a problem that the device has no room or no float64 for, before it allocates.
Outcome run(const Problem& problem, const Context& context);

}  // namespace lanewise::npb
