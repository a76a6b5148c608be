#include <fmt/core.h>

#include "cli/table_input.hpp"
#include "io/write.hpp"

namespace lanewise::cli {
namespace {

struct Tsne {
  CommonOptions common;
  TableInput input;
  std::string output = "xy.csv";

  void operator()() {
    Run run(common);
    OutputFile& file = run.output(output, {".csv", ".tsv", ".npy"}, input.paths());
    const Table table = input.read(run);
    Executor& executor = run.executor();
    const Features features = input.features(table, run);
    input.options.tsne.seed = common.seed;
    const TsneResult result = tsne(features.matrix, input.options.tsne, run.context());
    run.absorb(result.report);
    executor.timed("write", [&] {
      write_matrix(file, {result.positions.data(), table.rows, 2}, {"x", "y"}, false, executor);
    });
    run.finish({{"rows", table.rows},
                {"iterations", result.iterations},
                {"stop_reason", result.stop_reason},
                {"kl_divergence", result.kl_divergence},
                {"neighbor_recall", result.neighbor_recall}},
               fmt::format("{} rows in {} iterations ({}); KL divergence {:.3f}\n{}\n", table.rows,
                           result.iterations, result.stop_reason, result.kl_divergence, output));
  }
};

}  // namespace

Command tsne_command() {
  const auto job = std::make_shared<Tsne>();
  Command command{"tsne",
                  "Give each row a place on a t-SNE map",
                  "lanewise tsne examples/garden.csv --scale auto -o xy.csv",
                  {},
                  [job] { (*job)(); }};
  command.text("-o,--output", "FILE", job->output,
               "x and y for each row, as .csv, .tsv or .npy (default xy.csv)");
  declare_tsne_options(command, job->input.options.tsne);
  job->input.options.scale = Scale::none;
  job->input.declare(command);
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
