#include "lanewise/kmeans.hpp"

#include <fmt/core.h>

#include "blocks/pca.hpp"
#include "cli/centers.hpp"
#include "cli/table_input.hpp"
#include "io/cells.hpp"
#include "io/column_names.hpp"
#include "io/write.hpp"
#include "kmeans/cluster.hpp"
#include "map/labels.hpp"
#include "map/match.hpp"

namespace lanewise::cli {
namespace {

struct KMeans {
  CommonOptions common;
  TableInput input;
  KMeansOptions options;
  std::string output = "labels.csv";
  std::string init_path;
  std::string assign_path;
  std::string centers_path;
  std::string weights_name;

  void check_combination() const {
    if (assign_path.empty()) {
      if (!input.reference_path.empty()) throw InputError("--reference goes with --assign");
      if (!init_path.empty() && options.starts > 1U)
        throw InputError("--init is one start; leave out --starts");
    } else if (!init_path.empty() || !centers_path.empty() || options.starts || !options.checkpoint.empty()) {
      throw InputError(
          "--assign keeps the centres as they are; leave out --init, --centers, --starts and --checkpoint");
    } else if (input.reference_path.empty() && input.options.scale != Scale::none) {
      throw InputError(
          "--assign must scale new rows as the clustered ones were; name those with --reference");
    }
  }

  /// With a reference, one of the two tables may lack them.
  std::vector<double> weights_in(const Table& table, const Table& other) const {
    const bool elsewhere = !has_column(table, weights_name) && has_column(other, weights_name);
    return weights_name.empty() || elsewhere ? std::vector<double>() : read_weights(table, weights_name);
  }

  KMeansResult assign(const PreparedTables& tables, Run& run) {
    const bool has_reference = !input.reference_path.empty();
    if (!has_reference) require_plain_numbers(tables.table, tables.features);
    const Matrix<double> centers = read_saved_centers(assign_path, tables.features.names, has_reference, run);
    options.init = centers.view();
    if (has_reference) {
      const std::vector<double> weights = weights_in(tables.reference, tables.table);
      KMeansOptions as_fitted = options;
      as_fitted.weights = weights;
      check_against_reference(assign_path, tables.reference_features.matrix, as_fitted, input.scale_is_given,
                              run);
    } else if (const MatrixView* rows = tables.features.matrix.dense();
               rows != nullptr && !input.scale_is_given) {
      check_unscaled(assign_path, centers, *rows, run);
    }
    return assign_to_centers(tables.features.matrix, centers.view(), {options.metric, options.weights},
                             run.context());
  }

  KMeansResult fit(const Features& features, Run& run) {
    const Matrix<double> init =
        init_path.empty() ? Matrix<double>() : read_start(init_path, features.names, run);
    if (!init_path.empty()) options.init = init.view();
    if (features.matrix.sparse() != nullptr && !options.k && init_path.empty())
      options.k = choose_k_on_components(features.matrix, run);
    return kmeans(features.matrix, options, run.context(), run.ranks());
  }

  /// The choice needs dense rows.
  std::size_t choose_k_on_components(const DataView& rows, Run& run) const {
    const Matrix<float> points = run.executor().timed("pca", [&] {
      return reduce_columns({rows, options.metric == Metric::cosine, run.executor()}, TsneOptions().pca,
                            run.executor());
    });
    KMeansOptions on_components = options;
    on_components.metric = Metric::euclidean, on_components.checkpoint.clear();
    const KMeansResult result = kmeans(points.view(), on_components, run.context());
    run.absorb(result.report);
    return result.k;
  }

  void operator()() {
    check_combination();
    Run run(common);
    run.require_one_rank(!assign_path.empty(), "--assign");
    const std::vector<std::string> endings{".csv", ".tsv", ".npy"};
    std::vector<std::string> inputs = input.paths();
    inputs.insert(inputs.end(), {init_path, assign_path, options.checkpoint});
    OutputFile& file = run.output(output, endings, inputs);
    // The centres may replace their own start.
    std::erase(inputs, init_path);
    OutputFile* centers_file = centers_path.empty() ? nullptr : &run.output(centers_path, endings, inputs);
    input.may_advise_scale = assign_path.empty();
    input.withheld = {"--weights", weights_name};
    const PreparedTables tables = input.read_and_prepare(run);
    const Table& table = tables.table;
    const std::vector<double> weights = weights_in(table, tables.reference);
    options.weights = weights;
    options.seed = common.seed;
    const KMeansResult result = assign_path.empty() ? fit(tables.features, run) : assign(tables, run);
    if (!run.ranks().is_first()) return;
    run.absorb(result.report);

    Executor& executor = run.executor();
    executor.timed("write", [&] {
      write_matrix(file, {result.labels.data(), table.rows, 1}, {"cluster"}, true, executor);
      if (centers_file == nullptr) return;
      const std::vector<std::string>& names = tables.features.names;
      write_matrix(*centers_file, {result.centers.data(), result.k, names.size()}, names, false, executor);
    });
    Json keys = {{"rows", table.rows},
                 {"k", result.k},
                 {"inertia", result.inertia},
                 {"iterations", result.iterations}};
    std::string text = fmt::format(
        "{} rows in {} clusters{}; inertia {:.6g}", table.rows, result.k,
        assign_path.empty() ? fmt::format(" after {} iterations", result.iterations) : "", result.inertia);
    if (!input.options.label.empty()) {
      const Column& label = table.columns[find_column(table, input.options.label, "--label")];
      if (const auto agreement = agreement_with(label, result.labels)) {
        keys["adjusted_rand"] = *agreement;
        text += fmt::format("; adjusted Rand index {:.2f} against {}", *agreement, label.name);
      }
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
  command.text("--assign", "FILE", job->assign_path, "Give each row the nearest of these saved centres");
  command.text("--reference", "TABLE", job->input.reference_path,
               "With --assign: the table that was clustered, whose gaps, scaling and categories to follow");
  command.text("--weights", "COLUMN", job->weights_name, "How much each row counts; never a feature");
  command.choice(
      "--metric", {"euclidean", "cosine"},
      [job](std::size_t i) { job->options.metric = static_cast<Metric>(i); },
      "What makes rows alike (default euclidean)");
  command.count(
      "--starts", 1, SIZE_MAX, [job](std::size_t n) { job->options.starts = n; },
      "Keep the best of this many starts (default: up to 10 for small tables)");
  command.count(
      "--max-iter", 1, SIZE_MAX, [job](std::size_t n) { job->options.max_iterations = n; },
      "The most iterations (default 300)");
  command.number("--tol", 0, job->options.tolerance,
                 "Stop when the centres move less than this (default 1e-4)");
  declare_checkpoint(command, job->options.checkpoint, job->options.checkpoint_seconds);
  job->input.options.scale = Scale::none;
  job->input.declare(command);
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
