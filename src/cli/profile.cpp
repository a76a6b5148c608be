#include "cli/profile.hpp"

#include <fmt/core.h>

#include <fstream>

#include "compare/explain.hpp"

namespace lanewise::cli {
namespace {

/// The job is done by now, and keeps its result if there is no room for the probe.
std::optional<probe::Limits> limits_of(const Context& context) try {
  Report unheard;
  return probe::run(context, probe::Depth::limits, unheard).limits;
} catch (const Cancelled&) {
  throw;
} catch (const std::exception&) {
  return std::nullopt;
}

std::pair<const char*, double> nearer_limit(probe::Limits limits, const Trace::Span& stage) {
  // What came faster than the memory can give it came from a cache.
  const bool is_cached = limits.memory_seconds(stage.work) > stage.seconds && limits.cache_gbs > 0;
  if (is_cached) limits.bandwidth_gbs = limits.cache_gbs;
  const compare::Standing standing(limits, stage.work, stage.seconds);
  if (standing.is_memory_bound) return {is_cached ? "cache" : "memory", standing.share};
  if (stage.work.int16_operations > stage.work.flops) return {"int16", standing.share};
  return {stage.work.is_float64 ? "float64" : "float32", standing.share};
}

}  // namespace

Profile::Profile(const Trace::Totals& stages, Context context, const std::string& device)
    : keys(nlohmann::ordered_json::array()) {
  std::map<std::string, std::optional<probe::Limits>> limits;
  text = fmt::format("{:12}{:10}{:>10}{:>10}{:>10}  share of the measured limit\n", "stage", "on", "seconds",
                     "Gop/s", "GB/s");
  for (const Trace::Span& stage : stages) {
    context.device = stage.is_on_device ? device : "cpu";
    auto& own = keys.emplace_back(nlohmann::ordered_json{{"stage", stage.name},
                                                         {"device", context.device},
                                                         {"seconds", stage.seconds},
                                                         {"limit", nullptr},
                                                         {"share", nullptr}});
    text += fmt::format("{:12}{:10}{:10.4f}", stage.name, context.device, stage.seconds);
    const double operations = stage.work.flops + stage.work.int16_operations;
    if (operations + stage.work.bytes == 0 || stage.seconds == 0) {
      text += fmt::format("{:22}work not counted\n", "");
      continue;
    }
    if (!limits.contains(context.device)) limits[context.device] = limits_of(context);
    const std::optional<probe::Limits>& found = limits[context.device];
    if (!found) {
      text += fmt::format("{:22}the limits could not be measured\n", "");
      continue;
    }
    const auto [limit, share] = nearer_limit(*found, stage);
    own["limit"] = limit, own["share"] = share;
    text += fmt::format("{:10.1f}{:10.1f}  {:.{}f}% of {}\n", operations / stage.seconds / 1e9,
                        stage.work.bytes / stage.seconds / 1e9, 100 * share, share < 0.01 ? 2 : 0, limit);
  }
}

std::string trace_text(const Trace& trace, const std::string& device) {
  using Event = nlohmann::ordered_json;
  Event events = Event::array();
  for (int track = 1; track <= (device == "cpu" ? 1 : 2); ++track)
    events.push_back({{"name", "thread_name"},
                      {"ph", "M"},
                      {"pid", 1},
                      {"tid", track},
                      {"args", {{"name", track == 1 ? "cpu" : device}}}});
  double device_free = 0;
  for (const Trace::Span& span : trace.spans()) {
    // A device takes its queue in order.
    const double start = span.is_on_device ? std::max(span.start, device_free) : span.start;
    if (span.is_on_device) device_free = start + span.seconds;
    events.push_back({{"name", span.name},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", span.is_on_device ? 2 : 1},
                      {"ts", 1e6 * start},
                      {"dur", 1e6 * span.seconds},
                      {"args",
                       {{"flops", span.work.flops},
                        {"int16_operations", span.work.int16_operations},
                        {"bytes", span.work.bytes}}}});
  }
  return Event{{"traceEvents", events}}.dump() + "\n";
}

void require_no_other_file(const std::string& path) {
  std::string start;
  if (std::getline(std::ifstream(path), start, ':') && start != R"({"traceEvents")")
    throw InputError(
        fmt::format("{}: this file is not a trace, and is kept; choose another path with --trace", path));
}

}  // namespace lanewise::cli
