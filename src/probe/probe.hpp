// Micro-benchmarks that find a device's limits. Each checks its own result.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "base/trace.hpp"
#include "lanewise/context.hpp"

namespace lanewise::probe {

/// A median, and how far the middle samples lie apart, as a share of it.
struct Figure {
  double value = 0, spread = 0;
};
Figure figure_of(std::vector<double> samples);

struct Measurement {
  std::string group, name;
  /// What the group varies, such as a size in bytes; or 0.
  double at = 0;
  std::string unit;
  Figure figure;
};

struct Limits {
  /// 0 without float64.
  double gflops_fp32 = 0, gflops_fp64 = 0, bandwidth_gbs = 0;
  /// Only a profile needs these, so result files leave them out. An int32 operation counts as two in int16,
  /// and the cache is the fastest one, or 0.
  double gops_int16 = 0, cache_gbs = 0;

  /// The least time for that work, by its operations and by its bytes.
  double arithmetic_seconds(const Work& work) const {
    return integer_seconds(work) +
           (work.flops > 0 ? work.flops / (work.is_float64 ? gflops_fp64 : gflops_fp32) / 1e9 : 0);
  }
  double integer_seconds(const Work& work) const {
    return work.int16_operations > 0 ? work.int16_operations / gops_int16 / 1e9 : 0;
  }
  double memory_seconds(const Work& work) const { return work.bytes / bandwidth_gbs / 1e9; }
};

struct Cache {
  double bytes, nanoseconds, gbs;
};

struct Findings {
  /// Whether a quarter of the figures spread by over 10%.
  bool is_noisy() const;

  Limits limits;
  std::vector<Cache> caches;
  std::vector<Measurement> measurements;
  /// What was left out, and why.
  std::vector<std::string> skipped;
};

/// `limits` measures only those, and `quick` everything, but briefly and on less memory.
enum class Depth { limits, quick, full };

Findings run(const Context& context, Depth depth, Report& report);

/// The plateaus of the latency before the last, each with the reading speed at half its size.
std::vector<Cache> find_caches(const std::vector<Measurement>& measurements);

void to_json(nlohmann::ordered_json& json, const Findings& findings);
void from_json(const nlohmann::ordered_json& json, Findings& findings);

}  // namespace lanewise::probe
