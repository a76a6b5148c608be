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
  /// The share of a cache's reading speed, if its data fits one.
  std::optional<double> cache_share;
};

Entrant entrant_of(const std::string& label, const probe::Findings& findings, const Workload& own) {
  Entrant entrant{
      label, own.seconds.value, {findings.limits, own.work, own.seconds.value}, own.seconds.spread, {}};
  const auto cache = std::ranges::find_if(findings.caches, [&](const probe::Cache& level) {
    return own.footprint <= level.bytes && level.gbs > 0;
  });
  if (cache != findings.caches.end())
    entrant.cache_share = own.work.bytes / own.seconds.value / 1e9 / cache->gbs;
  return entrant;
}

const char* limit_name(const Standing& standing) {
  return standing.is_memory_bound ? "memory bandwidth" : "arithmetic rate";
}

std::string what_binds(const Entrant& own) {
  const double share = own.standing.share;
  if (own.standing.is_memory_bound && own.cache_share)
    return fmt::format(
        "On {} its data fits a cache, and it reaches {:.0f}% of that cache's speed, so {}.", own.label,
        100 * *own.cache_share,
        *own.cache_share >= 0.4 ? "the cache binds it" : "latency, launches or other instructions bind it");
  if (share > 1.3 + own.spread)
    return fmt::format(
        "On {} it runs at {:.1f} times the {}, so it {}.", own.label, share, limit_name(own.standing),
        own.standing.is_memory_bound ? "works partly from the caches" : "skips some of the counted work");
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
      entrants.push_back(entrant_of(labels[i], *results[i].findings, *own));
  }
  std::ranges::stable_sort(entrants, {}, &Entrant::seconds);
  if (entrants.empty()) return "No device finished it.";
  constexpr std::size_t most_explained = 6;
  std::string text = what_binds(entrants[0]);
  for (std::size_t i = 1; i < std::min(entrants.size(), most_explained); ++i)
    text += fmt::format(" {}", why_it_wins(entrants[0], entrants[i]));
  return text;
}

std::vector<std::string> slowdowns(const Results& now, const Results& before, bool wants_every_device) {
  const std::vector<std::string> labels = labels_of(before);
  std::vector<std::string> lines;
  std::vector<const DeviceResult*> unpaired;
  for (const DeviceResult& device : now) unpaired.push_back(&device);
  std::size_t compared = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const DeviceResult& old = before[i];
    const auto twin = std::ranges::find_if(
        unpaired, [&](const DeviceResult* own) { return own->id == old.id && own->name == old.name; });
    if (twin == unpaired.end()) {
      if (wants_every_device && old.findings)
        lines.push_back(fmt::format("{} ({}) is missing", labels[i], old.name));
      continue;
    }
    const DeviceResult& device = **twin;
    unpaired.erase(twin);
    if (old.findings && !device.findings) {
      ++compared, lines.push_back(fmt::format("{} no longer runs", labels[i]));
      continue;
    }
    for (const Workload& was : old.workloads) {
      if (!was.problem.empty()) continue;
      const Workload* own = device.timed(was.name);
      if (own == nullptr) {
        lines.push_back(fmt::format("{} did not run on {}", was.name, labels[i]));
        continue;
      }
      ++compared;
      // Runs minutes or days apart differ more than those within one, so the spreads alone would cry wolf.
      const double noise = 0.15 + 2 * std::hypot(own->seconds.spread, was.seconds.spread),
                   ratio = own->seconds.value / was.seconds.value;
      if (ratio > 1 + noise)
        lines.push_back(fmt::format("{} takes {:.2f} times as long on {}; the noise explains {:.2f}",
                                    was.name, ratio, labels[i], 1 + noise));
    }
  }
  if (compared == 0)
    throw InputError(
        "the baseline has no workload of this size on a device of this name; make it with the same options "
        "on the same machine");
  return lines;
}

}  // namespace lanewise::compare
