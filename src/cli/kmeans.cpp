#include "lanewise/kmeans.hpp"

#include <fmt/core.h>

#include "cli/table_input.hpp"
#include "io/parse.hpp"
#include "io/write.hpp"
#include "map/labels.hpp"

namespace lanewise::cli {
namespace {

Table read_centers(const std::string& path, const Features& features, Run& run) {
  const Source source = open_source(path, run.executor());
  Table centers = parse_source(source, {}, run.context());
  // Names that are numbers, such as years, look like one more centre.
  const auto has_names = [&](const Table& table) {
    return std::ranges::equal(table.columns, features.names, {}, &Column::name);
  };
  const auto first_row_is_names = [&] {
    return std::ranges::equal(centers.columns, features.names, {},
                              [](const Column& c) { return cell_text(c, 0); });
  };
  if (!has_names(centers) && first_row_is_names()) {
    ReadOptions named;
    named.header = true;
    centers = parse_source(source, named, run.context());
  }
  if (!centers.matrix) throw InputError(fmt::format("{}: --init needs only numbers, one centre a row", path));
  return centers;
}

struct KMeans {
  CommonOptions common;
  TableInput input;
  KMeansOptions options;
  std::string output = "labels.csv";
  std::string init_path;
  std::string centers_path;

  void operator()() {
    Run run(common);
    const std::vector<std::string> endings{".csv", ".tsv", ".npy"};
    OutputFile& file = run.output(output, endings, {input.path, input.labels_path, init_path});
    OutputFile* centers_file =
        centers_path.empty() ? nullptr : &run.output(centers_path, endings, input.paths());
    const Table table = input.read(run);
    Executor& executor = run.executor();
    const Features features = input.features(table, run);
    const Table init = init_path.empty() ? Table() : read_centers(init_path, features, run);
    options.init = init.matrix;
    options.seed = common.seed;
    const KMeansResult result = kmeans(features.matrix, options, run.context());
    run.absorb(result.report);

    executor.timed("write", [&] {
      write_matrix(file, {result.labels.data(), table.rows, 1}, {"cluster"}, true, executor);
      if (centers_file == nullptr) return;
      write_matrix(*centers_file, {result.centers.data(), result.k, features.names.size()}, features.names,
                   false, executor);
    });
    Json keys = {{"rows", table.rows},
                 {"k", result.k},
                 {"inertia", result.inertia},
                 {"iterations", result.iterations}};
    std::string text = fmt::format("{} rows in {} clusters after {} iterations; inertia {:.6g}", table.rows,
                                   result.k, result.iterations, result.inertia);
    if (!input.options.label.empty()) {
      const Column& label = table.columns[find_column(table, input.options.label, "--label")];
      const double agreement = agreement_with(label, result.labels);
      keys["adjusted_rand"] = agreement;
      text += fmt::format("; adjusted Rand index {:.2f} against {}", agreement, label.name);
    }
    run.finish(keys, fmt::format("{}\n{}\n", text, output));
  }
};

}  // namespace

Command kmeans_command() {
  const auto job = std::make_shared<KMeans>();
  Command command{"kmeans",
                  "Give each row a k-means cluster",
                  "lanewise kmeans examples/garden.csv -k auto --scale auto -o labels.csv",
                  {},
                  [job] { (*job)(); }};
  command.text("-o,--output", "FILE", job->output,
               "A cluster number for each row, as .csv, .tsv or .npy (default labels.csv)");
  command.count_or_auto("-k", job->options.k, "How many clusters (default auto)");
  command.text("--init", "FILE", job->init_path, "Start from these centres, one a row");
  command.text("--centers", "FILE", job->centers_path, "Write the centres, in the units after --scale");
  command.count(
      "--max-iter", 1, SIZE_MAX, [job](std::size_t n) { job->options.max_iterations = n; },
      "The most iterations (default 300)");
  command.number("--tol", 0, job->options.tolerance,
                 "Stop when the centres move less than this (default 1e-4)");
  job->input.options.scale = Scale::none;
  job->input.declare(command);
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
