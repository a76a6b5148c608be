#include "probe/probe.hpp"

#include <nlohmann/json.hpp>

#include "gpu/choose.hpp"
#include "probe/recorder.hpp"

namespace lanewise::probe {

bool Findings::is_noisy() const {
  return 4 * std::ranges::count_if(measurements,
                                   [](const Measurement& own) { return own.figure.spread > 0.1; }) >
         std::ssize(measurements);
}

std::vector<Cache> find_caches(const std::vector<Measurement>& measurements) {
  std::vector<std::pair<double, double>> curve;
  for (const Measurement& own : measurements)
    if (own.group == "latency") curve.emplace_back(own.at, own.figure.value);
  // Noise only ever adds time, and no larger set is faster.
  for (std::size_t i = curve.size(); i-- > 1;)
    curve[i - 1].second = std::min(curve[i - 1].second, curve[i].second);
  std::vector<Cache> caches;
  for (std::size_t first = 0, last = 0; first < curve.size(); first = last + 1) {
    // A level starts where the curve is flat for a while, and lasts until the latency has doubled.
    last = first;
    if (first + 2 >= curve.size() || curve[first + 2].second > 1.3 * curve[first].second) continue;
    const double plateau = curve[first + 1].second;
    while (last + 1 < curve.size() && curve[last + 1].second < (caches.empty() ? 1.4 : 2) * plateau) ++last;
    if (curve.back().second < 2.5 * plateau) break;
    caches.push_back({curve[last].first, plateau, 0});
    for (const Measurement& own : measurements)
      if (own.group == "reading" && own.at <= std::max(curve[last].first / 2, curve[first].first))
        caches.back().gbs = own.figure.value;
  }
  return caches;
}

Findings run(const Context& context, Depth depth, Report& report) {
  Findings findings;
  gpu::run_on_device(context, true, [&](Executor& executor) {
    Recorder recorder(executor, depth);
    executor.timed("probe", [&] {
      executor.device() != nullptr ? probe_device(recorder, *executor.device()) : probe_cpu(recorder);
    });
    findings = std::move(recorder.findings);
    if (depth != Depth::limits && findings.is_noisy())
      executor.note("The machine is noisy: many figures spread by over 10%. Other programs may be using it.");
    for (const std::string& note : findings.skipped) executor.note(note);
    report = executor.report();
  });
  for (const Measurement& own : findings.measurements) {
    Limits& limits = findings.limits;
    double* best = own.group == "memory"       ? &limits.bandwidth_gbs
                   : own.group == "reading"    ? &limits.cache_gbs
                   : own.group == "intensity"  ? &limits.gflops_fp32
                   : own.group != "arithmetic" ? nullptr
                   : own.name == "float32"     ? &limits.gflops_fp32
                   : own.name == "float64"     ? &limits.gflops_fp64
                                               : nullptr;
    if (best != nullptr) *best = std::max(*best, own.figure.value);
    if (own.name == "int16" || own.name == "int32")
      limits.gops_int16 = std::max(limits.gops_int16, (own.name == "int32" ? 2 : 1) * own.figure.value);
  }
  findings.caches = find_caches(findings.measurements);
  return findings;
}

void to_json(nlohmann::ordered_json& json, const Findings& findings) {
  using Json = nlohmann::ordered_json;
  const Limits& limits = findings.limits;
  json = {{"gflops_fp32", limits.gflops_fp32},
          {"gflops_fp64", limits.gflops_fp64 > 0 ? Json(limits.gflops_fp64) : Json()},
          {"bandwidth_gbs", limits.bandwidth_gbs},
          {"noisy", findings.is_noisy()},
          {"caches", Json::array()},
          {"skipped", findings.skipped},
          {"measurements", Json::array()}};
  for (const Cache& cache : findings.caches)
    json["caches"].push_back({{"bytes", static_cast<std::size_t>(cache.bytes)},
                              {"latency_ns", cache.nanoseconds},
                              {"gbs", cache.gbs}});
  for (const Measurement& own : findings.measurements)
    json["measurements"].push_back({{"group", own.group},
                                    {"name", own.name},
                                    {"at", own.at},
                                    {"unit", own.unit},
                                    {"value", own.figure.value},
                                    {"spread", own.figure.spread}});
}

void from_json(const nlohmann::ordered_json& json, Findings& findings) {
  findings.limits = {json.at("gflops_fp32"),
                     json.at("gflops_fp64").is_null() ? 0 : json.at("gflops_fp64").get<double>(),
                     json.at("bandwidth_gbs")};
  json.at("skipped").get_to(findings.skipped);
  for (const auto& own : json.at("measurements"))
    findings.measurements.push_back(
        {own.at("group"), own.at("name"), own.at("at"), own.at("unit"), {own.at("value"), own.at("spread")}});
  for (const auto& own : json.at("caches"))
    findings.caches.push_back({own.at("bytes"), own.at("latency_ns"), own.at("gbs")});
}

}  // namespace lanewise::probe
