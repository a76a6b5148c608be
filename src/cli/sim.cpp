#include "lanewise/sim.hpp"

#include <fmt/core.h>

#include <numeric>

#include "cli/run.hpp"

namespace lanewise::cli {
namespace {

struct SimJob {
  CommonOptions common;
  SimOptions options;
  std::string path;

  SimResult simulate_or_say_where(Run& run) const try {
    return simulate(path, options, run.context());
  } catch (const Cancelled&) {
    if (std::filesystem::exists(options.checkpoint))
      run.note(fmt::format("The same command goes on from {}.", options.checkpoint));
    throw;
  }

  void operator()() {
    Run run(common, {path, options.checkpoint});
    options.seed = common.seed;
    const SimResult result = simulate_or_say_where(run);
    run.absorb(result.report);
    const std::size_t frames = result.observables[0].values.size();
    Json keys{{"model", result.model},
              {"steps", result.steps},
              {"particles", result.particles},
              {"frames", frames}};
    std::string text =
        fmt::format("{}: {} {}, {} step(s), {} frame(s)\n{:18}{:>18}{:>18}{:>22}\n", result.model,
                    result.particles, result.model == "ising" ? "spins" : "particle(s)", result.steps, frames,
                    "", "initial", "final", "mean of second half");
    for (const auto& [name, values] : result.observables) {
      if (name == "step") continue;
      const std::span late = std::span(values).subspan(frames / 2);
      const double mean = std::accumulate(late.begin(), late.end(), 0.0) / static_cast<double>(late.size());
      keys["initial"][name] = values.front(), keys["final"][name] = values.back();
      if (name != "time") keys["mean"][name] = mean;
      text += fmt::format("{:18}{:18.10g}{:18.10g}{}\n", name, values.front(), values.back(),
                          name == "time" ? "" : fmt::format("{:22.7g}", mean));
    }
    for (const std::string& output : options.outputs) text += output + "\n";
    run.finish(keys, options.rdf.empty() ? text : text + options.rdf + "\n");
  }
};

}  // namespace

Command sim_command() {
  const auto job = std::make_shared<SimJob>();
  Command command{"sim",
                  "Simulate particles in fields, gravity, molecular dynamics or the Ising model",
                  "lanewise sim examples/scenes/figure-eight.toml -o run.html -o trajectory.xyz",
                  {},
                  [job] { (*job)(); }};
  command.text("SCENE", "FILE", job->path, "The model, its start and its steps, as TOML");
  command.options.push_back({"-o,--output", "FILE",
                             "Frames as .xyz, observables as .csv or a page as .html; may be given again",
                             [job](const std::string& path) { job->options.outputs.push_back(path); }});
  command.options.push_back(
      {"--set", "KEY=VALUE", "In place of the scene's value, as in start.count=1000; may be given again",
       [job](const std::string& setting) { job->options.settings.push_back(setting); }});
  command.text("--rdf", "FILE", job->options.rdf, "g(r) of molecular dynamics, as .csv");
  declare_checkpoint(command, job->options.checkpoint, job->options.checkpoint_seconds);
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
