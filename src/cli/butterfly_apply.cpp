#include <fmt/core.h>

#include "base/buffer.hpp"
#include "butterfly/file.hpp"
#include "butterfly/shape.hpp"
#include "cli/butterfly.hpp"
#include "io/cells.hpp"
#include "io/write.hpp"

namespace lanewise::cli {
namespace {

struct ButterflyApplyJob {
  CommonOptions common;
  std::string layer_path, rows_path;
  std::string output = "outputs.npy";

  void operator()() const {
    Run run(common);
    OutputFile& file = run.output(output, {".npy", ".csv", ".tsv"}, {layer_path, rows_path});
    const Butterfly layer = run.executor().timed(
        "read", [&] { return butterfly::read_layer(open_source(layer_path, run.executor())); });
    const NumberFile rows(rows_path, run);
    if (rows.view.columns != layer.shape.inputs) {
      throw InputError(fmt::format(
          "{}: its rows have {} values, but {} is a {}; {}", rows_path, rows.view.columns, layer_path,
          butterfly::describe(layer.shape),
          rows.view.rows == layer.shape.inputs ? "transpose the rows" : "check that they belong together"));
    }
    const bool is_wide =
        std::holds_alternative<std::vector<double>>(layer.weights) || butterfly::needs_float64(rows.view);
    is_wide ? apply_and_write<double>(layer, rows, file, run)
            : apply_and_write<float>(layer, rows, file, run);
    Json keys = layer_keys(layer.shape);
    keys["rows"] = rows.view.rows;
    run.finish(keys, fmt::format("{} row(s) through a {}\n{}\n", rows.view.rows,
                                 butterfly::describe(layer.shape), output));
  }

  template <class T>
  void apply_and_write(const Butterfly& layer, const NumberFile& rows, OutputFile& file, Run& run) const {
    Matrix<T> outputs(rows.view.rows, layer.shape.outputs);
    run.absorb(apply_butterfly(layer, rows.view, outputs.values(), run.context()));
    run.executor().timed("write", [&] {
      std::vector<std::size_t> axes = rows.leading_axes;
      axes.push_back(outputs.columns());
      if (ending_of(output) == ".npy") return write_npy(file, outputs.view(), axes);
      std::vector<std::string> names(outputs.columns());
      for (std::size_t c = 0; c < names.size(); ++c) names[c] = fmt::format("output_{}", c + 1);
      write_matrix(file, outputs.view(), names, false, run.executor());
    });
  }
};

}  // namespace

Command butterfly_apply_command() {
  const auto job = std::make_shared<ButterflyApplyJob>();
  Command command{
      "butterfly apply",
      "Multiply rows by a layer's matrix transposed, as a linear layer does",
      "lanewise butterfly apply examples/hadamard.safetensors examples/hadamard.csv -o outputs.npy",
      {},
      [job] { (*job)(); }};
  command.text("LAYER", "FILE", job->layer_path, "What `butterfly fit` wrote");
  command.text("ROWS", "FILE", job->rows_path,
               "As .npy, with the inputs along its last axis, or a table of numbers");
  command.text("-o,--output", "FILE", job->output, "As .npy, .csv or .tsv (default outputs.npy)");
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
