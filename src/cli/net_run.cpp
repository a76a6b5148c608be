#include <fmt/core.h>

#include "base/words.hpp"
#include "cli/net.hpp"

namespace lanewise::cli {
namespace {

struct NetRun : NetInput {
  std::string plot_path;
  bool prints_statistics = false;

  void operator()() {
    Run run(common, {path});
    OutputFile* plot = plot_path.empty() ? nullptr : &run.output(plot_path, {".svg", ".png"}, {path});
    options.seed = common.seed;
    options.keep_statistics = prints_statistics || plot != nullptr;
    if (!common.json && common.report_path.empty())
      options.print = [](std::string_view line) { print_result(std::string(line)); };
    nets::Session session(options, run.context(), encoding);
    const nets::Statements statements = read(session, run);
    try {
      session.run(statements);
    } catch (const Error& error) {
      // What has been printed is kept, in the form that was asked for.
      const NetResult result = session.result();
      run.absorb(result.report);
      run.drop_outputs();
      run.finish({{"output", result.output}, {"error", error.what()}}, result.output);
      throw;
    }
    const NetResult result = session.result();
    run.absorb(result.report);
    Json keys = {{"output", result.output}, {"interactions", result.interactions}};
    if (const auto& statistics = result.statistics) {
      keys.update({{"peak_nodes", statistics->peak_nodes},
                   {"rounds", statistics->rounds},
                   {"rounds_per_span", statistics->rounds_per_span},
                   {"parallelism", statistics->parallelism}});
      if (prints_statistics && !common.json)
        fmt::print(stderr, "{}", statistics_text(*statistics, result.interactions));
      if (plot != nullptr)
        plot->write(statistics_plot(*statistics, result.interactions).bytes_for(plot_path));
    }
    run.finish(keys, result.output);
  }
};

struct NetCheck : NetInput {
  void operator()() const {
    Run run(common, {path});
    nets::Session session(options, run.context(), encoding);
    const nets::Statements statements = read(session, run);
    const auto count = [&](nets::Action action) {
      return std::ranges::count(statements, action, &nets::Statement::action);
    };
    const auto rules = count(nets::Action::rule), own_nets = count(nets::Action::net);
    run.finish(
        {{"rules", rules}, {"nets", own_nets}},
        fmt::format("{}: no faults in {} and {}\n", path, counted(rules, "rule"), counted(own_nets, "net")));
  }
};

}  // namespace

Command net_run_command() {
  const auto job = std::make_shared<NetRun>();
  Command command{"net run",
                  "Run a program of interaction nets",
                  "lanewise net run examples/nets/fibonacci.in -d N=30 --stats",
                  {},
                  [job] { (*job)(); }};
  job->declare_program(command);
  command.flag("--stats", job->prints_statistics,
               "Show interactions, peak nodes and parallelism on stderr; slower, on one thread");
  command.text("--plot", "FILE", job->plot_path, "Draw that parallelism, as .svg or .png");
  job->declare_rest(command);
  job->common.declare_with_report(command);
  return command;
}

Command net_check_command() {
  const auto job = std::make_shared<NetCheck>();
  Command command{"net check",
                  "Check a program's syntax, arities and wires, without running it",
                  "lanewise net check examples/nets/fibonacci.in",
                  {},
                  [job] { (*job)(); }};
  job->declare_program(command);
  job->declare_rest(command);
  command.leave_out({"--max-memory", "--max-interactions", "--list-items"});
  job->common.declare_with_report(command);
  return command;
}

}  // namespace lanewise::cli
