#include "probe/probe.hpp"

#include <fmt/core.h>

#include "cli/run.hpp"

namespace lanewise::cli {
namespace {

std::string binary_size(double bytes) {
  return bytes < 1 << 20 ? fmt::format("{:g} KiB", bytes / 1024) : fmt::format("{:g} MiB", bytes / (1 << 20));
}

std::string probe_text(const probe::Findings& findings, const std::string& device) {
  std::string text, group;
  for (const probe::Measurement& own : findings.measurements) {
    const bool is_size = own.group == "latency" || own.group == "reading" || own.group == "transfer";
    const std::string at =
        own.at == 0 ? ""
        : is_size
            ? binary_size(own.at)
            : fmt::format("{}{:g}", own.group == "arithmetic" || own.group == "memory" ? "x " : "", own.at);
    text += fmt::format("{:12}{:24}{:>10}{:11.4g} {:8}±{:.0f}%\n", own.group != group ? own.group : "",
                        own.name, at, own.figure.value, own.unit, 50 * own.figure.spread);
    group = own.group;
  }
  const probe::Limits& limits = findings.limits;
  text += fmt::format("\n{}: {:.4g} GFLOP/s in float32, {} in float64, and {:.4g} GB/s of memory\n", device,
                      limits.gflops_fp32,
                      limits.gflops_fp64 > 0 ? fmt::format("{:.4g}", limits.gflops_fp64) : "none",
                      limits.bandwidth_gbs);
  for (const probe::Cache& cache : findings.caches)
    text += fmt::format("a cache of about {}: {:.3g} ns, {:.4g} GB/s\n", binary_size(cache.bytes),
                        cache.nanoseconds, cache.gbs);
  return text;
}

struct ProbeJob {
  CommonOptions common;
  bool is_quick = false;

  void operator()() const {
    Run run(common);
    Report report;
    const probe::Findings findings =
        probe::run(run.context(), is_quick ? probe::Depth::quick : probe::Depth::full, report);
    run.absorb(report);
    run.finish(findings, probe_text(findings, report.device));
  }
};

}  // namespace

Command probe_command() {
  const auto job = std::make_shared<ProbeJob>();
  Command command{"probe",
                  "Measure a device's limits: arithmetic, memory, caches and overheads",
                  "lanewise probe --quick --device cpu",
                  {},
                  [job] { (*job)(); }};
  command.flag("--quick", job->is_quick, "Short samples on little memory, which may stay in a cache");
  job->common.declare_with_report(command);
  return command;
}

}  // namespace lanewise::cli
