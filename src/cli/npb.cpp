#include "npb/npb.hpp"

#include <fmt/core.h>

#include "cli/run.hpp"

namespace lanewise::cli {
namespace {

struct NpbJob {
  CommonOptions common;
  std::size_t benchmark = 0, size = 0;

  void operator()() const {
    Run run(common);
    const npb::Problem problem = npb::problem_of(benchmark, size);
    const npb::Outcome outcome = npb::run(problem, run.context());
    run.absorb(outcome.report);
    Json keys{{"benchmark", npb::benchmark_names[benchmark]},
              {"class", npb::class_letters.substr(size, 1)},
              {"size", problem.size},
              {"iterations", problem.iterations},
              {"verified", outcome.mops.has_value()},
              {"mops", outcome.mops ? Json(*outcome.mops) : Json()}};
    std::string text =
        fmt::format("NAS Parallel Benchmarks: {}\n{}, {} iterations, on {}\n\n{:20}{:>22}{:>22}{:>12}\n",
                    npb::title_of(benchmark, size), problem.size, problem.iterations, outcome.report.device,
                    "", "value", "reference", "difference");
    for (const npb::Check& check : outcome.checks) {
      keys["values"][check.name] = check.value;
      // The last twelve are enough to read.
      if (!check.holds || outcome.checks.data() + outcome.checks.size() - &check <= 12)
        text += fmt::format("{:20}{:22.13g}{:22.13g}{:12.1e}{}\n", check.name, check.value, check.reference,
                            check.difference, check.holds ? "" : "  FAILED");
    }
    text +=
        outcome.mops
            ? fmt::format("\nVerification: successful ({} value(s){})\nTime: {:.4g} s\nMop/s: {:.0f}\n",
                          outcome.checks.size(), outcome.checks.size() > 12 ? ", of which 12 are shown" : "",
                          outcome.seconds, *outcome.mops)
            : "\nVerification: failed\n";
    run.finish(keys, text);
    if (!outcome.mops)
      throw Error("the verification failed, so there is no speed; the device or its driver computes wrongly");
  }
};

}  // namespace

Command npb_command() {
  const auto job = std::make_shared<NpbJob>();
  Command command{
      "npb", "Run and verify one of the NAS Parallel Benchmarks", "lanewise npb cg --class S", {}, [job] {
        (*job)();
      }};
  command.choice(
      "BENCHMARK", {npb::benchmark_names.begin(), npb::benchmark_names.end()},
      [job](std::size_t i) { job->benchmark = i; }, "A kernel, or one of the three flow solvers");
  command.choice(
      "--class", {"S", "W", "A", "B", "C"}, [job](std::size_t i) { job->size = i; },
      "The size, from S (default) to C");
  job->common.declare_with_report(command);
  return command;
}

}  // namespace lanewise::cli
