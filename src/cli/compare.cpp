#include <fmt/format.h>

#include "cli/run.hpp"
#include "compare/explain.hpp"
#include "compare/measure.hpp"
#include "gpu/choose.hpp"
#include "io/cells.hpp"
#include "io/encoding.hpp"
#include "io/json_text.hpp"

namespace lanewise::cli {
namespace {

std::string compare_text(const compare::Results& results) {
  const std::vector<std::string> labels = compare::labels_of(results);
  std::string text;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto& findings = results[i].findings;
    text += fmt::format(
        "{}: {}; {}\n", labels[i], results[i].name,
        findings ? fmt::format("{:.4g} GFLOP/s, {:.4g} GB/s{}", findings->limits.gflops_fp32,
                               findings->limits.bandwidth_gbs, findings->is_noisy() ? ", noisy" : "")
                 : results[i].problem);
  }
  text += fmt::format("\n{:40}{:>14}\n", "ms", fmt::join(labels, ""));
  for (const std::string& name : compare::workload_names(results)) {
    text += fmt::format("{:40}", name);
    for (const compare::DeviceResult& device : results)
      text += device.timed(name) != nullptr ? fmt::format("{:14.1f}", 1e3 * device.timed(name)->seconds.value)
                                            : fmt::format("{:>14}", "-");
    text += '\n';
  }
  return text;
}

struct CompareJob {
  CommonOptions common;
  std::vector<std::string> inputs, outputs;
  std::string baseline;
  std::optional<std::size_t> npb_class;
  bool is_quick = false;

  void operator()() const {
    if (!inputs.empty() && (npb_class || is_quick || common.context.device != "auto"))
      throw InputError("result files are only merged; leave out --class, --quick and --device, or the files");
    Run run(common);
    const auto read = [&](const std::string& path) {
      return run.executor().timed("read", [&] {
        return compare::read_results(as_utf8(open_source(path, run.executor()), "UTF-8", run.executor()));
      });
    };
    std::vector<std::string> sources = inputs;
    sources.push_back(baseline);
    std::vector<OutputFile*> files;
    std::vector<std::string> paths = outputs;
    if (outputs.empty()) paths.emplace_back("report.html");
    if (outputs.empty() && inputs.empty() && baseline.empty()) paths.emplace_back("report.json");
    files.reserve(paths.size());
    for (const std::string& path : paths) files.push_back(&run.output(path, {".html", ".json"}, sources));
    const compare::Results before = baseline.empty() ? compare::Results() : read(baseline);
    compare::Results results;
    for (const std::string& path : inputs) std::ranges::move(read(path), std::back_inserter(results));
    if (results.size() > compare::most_devices)
      throw InputError(fmt::format("these files have {} devices, and the limit is {}; merge fewer",
                                   results.size(), compare::most_devices));
    if (inputs.empty()) results = measure_all(run);

    std::vector<std::string> slower, faults;
    std::exception_ptr mismatch;
    try {
      if (!baseline.empty()) slower = compare::slowdowns(results, before, common.context.device == "auto");
    } catch (const InputError&) {
      // The measurements are still worth keeping.
      mismatch = std::current_exception();
    }
    for (const compare::DeviceResult& device : results) {
      if (!device.findings) faults.push_back(fmt::format("{}: {}", device.id, device.problem));
      for (const compare::Workload& own : device.workloads) {
        if (!own.problem.empty())
          run.executor().note(fmt::format("{} did not run on {}: {}.", own.name, device.id, own.problem));
        if (own.failed) faults.push_back(fmt::format("{} on {}", own.name, device.id));
      }
    }
    Json keys = compare::results_json(results);
    std::string text = compare_text(results);
    for (OutputFile* file : files) {
      file->write(ending_of(file->path()) == ".json" ? json_text(keys, 1) + "\n"
                                                     : compare::report_page(results, slower));
      text += file->path() + "\n";
    }
    for (const std::string& name : compare::workload_names(results))
      keys["explanations"][name] = compare::explanation(results, name);
    keys["slowdowns"] = slower;
    run.finish(keys, text);
    if (mismatch) std::rethrow_exception(mismatch);
    if (!slower.empty())
      throw Error(printable(fmt::format("slower than {}:\n  {}", baseline, fmt::join(slower, "\n  "))));
    if (inputs.empty() && !faults.empty())
      throw Error(fmt::format("these failed, and the outputs have the rest: {}", fmt::join(faults, "; ")));
  }

  compare::Results measure_all(Run& run) const {
    const std::string& wanted = common.context.device;
    const std::string only =
        wanted == "auto" || wanted == "cpu" ? wanted : gpu::choose_device(wanted)->info.id;
    compare::Results results;
    for (const DeviceInfo& device : devices()) {
      if (only == "auto" ? !device.problem.empty() || device.kind == "simulator" : device.id != only)
        continue;
      results.push_back(
          compare::measure(device, {npb_class.value_or(is_quick ? 0 : 1), is_quick}, run.context()));
    }
    return results;
  }
};

}  // namespace

Command compare_command() {
  const auto job = std::make_shared<CompareJob>();
  Command command{"compare",
                  "Measure every device, or merge result files, and explain the differences",
                  "lanewise compare examples/results/zen3.json -o report.html",
                  {},
                  [job] { (*job)(); }};
  command.options.push_back({"RESULTS...", "FILE",
                             "What earlier runs wrote as .json; without any, this machine is measured",
                             [job](const std::string& path) { job->inputs.push_back(path); }});
  command.options.push_back({"-o,--output", "FILE",
                             "A page as .html or the results as .json; may be given again (default "
                             "report.html and, of a plain run, report.json)",
                             [job](const std::string& path) { job->outputs.push_back(path); }});
  command.options.push_back({"--baseline", "FILE",
                             "Earlier results; a slowdown beyond the noise gives exit status 1",
                             [job](const std::string& path) {
                               if (path.empty()) throw InputError("--baseline is empty; name a result file");
                               job->baseline = path;
                             }});
  command.choice(
      "--class", {"S", "W", "A", "B", "C"}, [job](std::size_t i) { job->npb_class = i; },
      "Of the NAS benchmarks (default W); a large GPU needs B");
  command.flag("--quick", job->is_quick, "Small sizes and short samples, to see that all runs");
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
