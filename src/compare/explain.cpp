#include "compare/explain.hpp"

#include <fmt/core.h>

#include <cmath>

namespace lanewise::compare {
namespace {

struct Entrant {
  std::string label;
  double seconds;
  Standing standing;
  double spread;
};

const char* limit_name(const Standing& standing) {
  return standing.is_memory_bound ? "memory bandwidth" : "arithmetic rate";
}

std::string what_binds(const Entrant& own) {
  const double share = own.standing.share;
  if (share > 1.1)
    return fmt::format(
        "On {} it runs at {:.1f} times the {}, so it {}.", own.label, share, limit_name(own.standing),
        own.standing.is_memory_bound ? "works from the caches" : "skips some of the counted work");
  if (share >= 0.4)
    return fmt::format("On {} the {} binds it, and it reaches {:.0f}% of that.", own.label,
                       limit_name(own.standing), 100 * share);
  return fmt::format(
      "On {} it reaches {:.2g}% of the {}, its nearer limit, so latency, launches or other instructions bind "
      "it.",
      own.label, 100 * share, limit_name(own.standing));
}

/// A lead is the product of a higher roof and a greater share of it.
std::string why_it_wins(const Entrant& first, const Entrant& second) {
  const double lead = second.seconds / first.seconds, use = first.standing.share / second.standing.share,
               roof = lead / use;
  if (lead < 1.1 + first.spread + second.spread)
    return fmt::format("{} and {} are level, within the noise.", first.label, second.label);
  return fmt::format(
      "{} is {:.1f} times as fast as {}, mostly because {}: its roof is {:.2g} times as high here, and it "
      "uses {:.2g} times as much of it.",
      first.label, lead, second.label, roof > use ? "of its hardware" : "the code suits it better", roof,
      use);
}

}  // namespace

Standing::Standing(const probe::Limits& limits, const Work& work, double seconds)
    : is_memory_bound(limits.memory_seconds(work) > limits.arithmetic_seconds(work)),
      share(std::max(limits.memory_seconds(work), limits.arithmetic_seconds(work)) / seconds) {}

std::vector<std::string> labels_of(const Results& results) {
  std::vector<std::string> labels;
  for (const DeviceResult& device : results)
    labels.push_back(std::ranges::count(results, device.id, &DeviceResult::id) == 1
                         ? device.id
                         : fmt::format("{} #{}", device.id, labels.size() + 1));
  return labels;
}

std::vector<std::string> workload_names(const Results& results) {
  std::vector<std::string> names;
  for (const DeviceResult& device : results) {
    for (const Workload& own : device.workloads)
      if (std::ranges::count(names, own.name) == 0) names.push_back(own.name);
  }
  return names;
}

std::string explanation(const Results& results, const std::string& workload) {
  const std::vector<std::string> labels = labels_of(results);
  std::vector<Entrant> entrants;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (const Workload* own = results[i].timed(workload); own != nullptr && results[i].findings)
      entrants.push_back({labels[i],
                          own->seconds.value,
                          {results[i].findings->limits, own->work, own->seconds.value},
                          own->seconds.spread});
  }
  std::ranges::stable_sort(entrants, {}, &Entrant::seconds);
  if (entrants.empty()) return "No device finished it.";
  return entrants.size() == 1 ? what_binds(entrants[0])
                              : what_binds(entrants[0]) + " " + why_it_wins(entrants[0], entrants[1]);
}

std::vector<std::string> slowdowns(const Results& now, const Results& before) {
  const std::vector<std::string> labels = labels_of(now);
  std::vector<std::string> lines;
  std::size_t compared = 0;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const DeviceResult& device = now[i];
    const auto old = std::ranges::find_if(
        before, [&](const DeviceResult& own) { return own.id == device.id && own.name == device.name; });
    if (old == before.end()) continue;
    if (old->findings && !device.findings)
      ++compared, lines.push_back(fmt::format("{} no longer runs", labels[i]));
    for (const Workload& own : device.workloads) {
      const Workload* was = old->timed(own.name);
      if (was == nullptr) continue;
      ++compared;
      // Runs minutes or days apart differ more than those within one, so the spreads alone would cry wolf.
      const double noise = 0.15 + 2 * std::hypot(own.seconds.spread, was->seconds.spread),
                   ratio = own.seconds.value / was->seconds.value;
      if (!own.problem.empty())
        lines.push_back(fmt::format("{} no longer runs on {}", own.name, labels[i]));
      else if (ratio > 1 + noise)
        lines.push_back(fmt::format("{} takes {:.2f} times as long on {}; the noise explains {:.2f}",
                                    own.name, ratio, labels[i], 1 + noise));
    }
  }
  if (compared == 0)
    throw InputError(
        "the baseline has no workload of this size on a device of this name; make it with the same options "
        "on the same machine");
  return lines;
}

}  // namespace lanewise::compare
