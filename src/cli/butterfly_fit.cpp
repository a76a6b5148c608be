#include <fmt/core.h>

#include "butterfly/file.hpp"
#include "butterfly/shape.hpp"
#include "cli/butterfly.hpp"

namespace lanewise::cli {
namespace {

struct ButterflyFitJob {
  CommonOptions common;
  ButterflyOptions options;
  std::string path;
  std::string output = "layer.safetensors";

  void operator()() {
    Run run(common);
    OutputFile& file = run.output(output, {".safetensors"}, {path});
    const NumberFile matrix(path, run);
    if (matrix.leading_axes.size() != 1) {
      throw InputError(
          fmt::format("{}: a matrix has two axes, outputs and inputs, and this array has {}; reshape it",
                      path, matrix.leading_axes.size() + 1));
    }
    options.seed = common.seed;
    const ButterflyResult fit = fit_butterfly(matrix.view, options, run.context());
    run.absorb(fit.report);
    run.executor().timed("write", [&] { butterfly::write_layer(file, fit.layer); });

    const LayerShape& shape = fit.layer.shape;
    const std::size_t cells = shape.inputs * shape.outputs,
                      low_rank_size = fit.low_rank * (shape.inputs + shape.outputs);
    Json keys = layer_keys(shape);
    keys.update(
        {{"relative_error", fit.relative_error},
         {"low_rank",
          {{"rank", fit.low_rank}, {"parameters", low_rank_size}, {"relative_error", fit.low_rank_error}}},
         {"worth_it", fit.worth_it}});
    std::string text = fmt::format("{}\n{:12}{:>12}{:>10}{:>17}\n", butterfly::describe(shape), "", "weights",
                                   "of dense", "relative error");
    const auto add_line = [&](std::string_view name, std::size_t weights, double error) {
      text += fmt::format("{:12}{:12}{:9.1f}%{:17.3g}\n", name, weights,
                          100.0 * static_cast<double>(weights) / static_cast<double>(cells), error);
    };
    if (shape.kind != LayerKind::lowrank)
      add_line(butterfly::name_of(shape.kind), butterfly::count_weights(shape), fit.relative_error);
    add_line(fmt::format("rank {}", fit.low_rank), low_rank_size, fit.low_rank_error);
    run.finish(keys, text + output + "\n");
  }
};

}  // namespace

Command butterfly_fit_command() {
  const auto job = std::make_shared<ButterflyFitJob>();
  Command command{"butterfly fit",
                  "Fit a structured layer to a matrix, and say if that is worth it",
                  "lanewise butterfly fit examples/hadamard.csv -o layer.safetensors",
                  {},
                  [job] { (*job)(); }};
  command.text("MATRIX", "FILE", job->path, "Outputs x inputs, as .npy or a table of numbers");
  command.text("-o,--output", "FILE", job->output,
               "The factors, as .safetensors (default layer.safetensors)");
  declare_layer_options(command, job->options, {"butterfly", "monarch", "pixelfly", "lowrank"});
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
