#include <fmt/core.h>

#include "cli/table_input.hpp"
#include "cli/tsne_options.hpp"
#include "io/column_names.hpp"
#include "io/match.hpp"
#include "io/write.hpp"
#include "map/match.hpp"
#include "tsne/embed.hpp"

namespace lanewise::cli {
namespace {

std::vector<std::size_t> number_columns(const Table& table) {
  std::vector<std::size_t> columns;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    if (table.columns[c].type == ColumnType::number) columns.push_back(c);
  }
  return columns;
}

Matrix<double> read_positions(const std::string& path, Run& run) {
  const Table table = run.read_table(path);
  std::vector<std::size_t> columns;
  for (std::string name : {"x", "y"}) {
    if (!has_column(table, name)) break;
    // Where a table had its own x, `map --table` wrote the map's as x_.
    while (has_column(table, name + "_")) name += '_';
    columns.push_back(find_column(table, name, "the map"));
  }
  if (columns.size() != 2) columns = number_columns(table);
  if (columns.size() != 2) {
    throw InputError(fmt::format("{}: a map needs columns x and y, or just two of numbers, but this has {}",
                                 table.source, columns.size()));
  }
  return gather_numbers(table, columns);
}

void require_place_for_each(const Table& table, const Matrix<double>& positions, const std::string& path) {
  if (positions.rows() == table.rows) return;
  throw InputError(fmt::format("{}: this has {} places, but it needs one for each of the {} rows of {}", path,
                               positions.rows(), table.rows, table.source));
}

/// All columns of numbers, as they are.
Features distances_in(const Table& table, const MapOptions& options, std::size_t wanted, Run& run) {
  std::vector<std::size_t> columns = number_columns(table);
  for (const std::string& name : options.ignore) std::erase(columns, find_column(table, name, "--ignore"));
  if (!options.label.empty()) std::erase(columns, find_column(table, options.label, "--label"));
  if (columns.size() == wanted + 1 && columns[0] == 0 && is_unnamed(table.columns[0].name) &&
      has_names(table)) {
    run.executor().note("Left out the nameless first column as row names.");
    columns.erase(columns.begin());
  }
  if (columns.size() != wanted) {
    throw InputError(fmt::format(
        "{}: --metric precomputed needs a column of distances for each of the map's {} rows, but this has {}",
        table.source, wanted, columns.size()));
  }
  Features features;
  if (table.matrix && table.matrix->columns == wanted && columns.back() + 1 == wanted) {
    features.matrix = *table.matrix;
  } else {
    const auto numbers = std::make_shared<Matrix<double>>(gather_numbers(table, columns));
    features.matrix = numbers->view();
    features.storage = numbers;
  }
  return features;
}

struct Tsne {
  CommonOptions common;
  TableInput input;
  std::string output = "xy.csv";
  std::string init_path;
  std::string onto_path;

  void check_combination() const {
    const bool precomputed = input.options.tsne.precomputed, has_reference = !input.reference_path.empty();
    if (precomputed && (has_reference || input.options.scale != Scale::none))
      throw InputError(
          "--metric precomputed takes the distances as they are; leave out --reference and --scale");
    if (onto_path.empty()) {
      if (has_reference) throw InputError("--reference goes with --onto");
    } else if (input.options.tsne.preview || !input.options.tsne.checkpoint.empty()) {
      throw InputError("--preview and --checkpoint are for making a map; leave them out with --onto");
    } else if (!init_path.empty()) {
      throw InputError("--init starts a new map, and --onto adds to a finished one; give one of them");
    } else if (!precomputed && !has_reference) {
      throw InputError("--onto also needs the table that the map was made from; name it with --reference");
    }
  }

  PreparedTables read(const Matrix<double>& positions, Run& run) {
    if (!input.options.tsne.precomputed) return input.read_and_prepare(run);
    PreparedTables tables;
    tables.table = input.read(run);
    tables.features = distances_in(tables.table, input.options,
                                   onto_path.empty() ? tables.table.rows : positions.rows(), run);
    return tables;
  }

  static void write(OutputFile& file, const std::vector<float>& positions, Executor& executor) {
    executor.timed("write", [&] {
      write_matrix(file, {positions.data(), positions.size() / 2, 2}, {"x", "y"}, false, executor);
    });
  }

  void make_map(OutputFile& file, Run& run) {
    const Matrix<double> start = init_path.empty() ? Matrix<double>() : read_positions(init_path, run);
    const PreparedTables tables = read(start, run);
    const std::size_t rows = tables.table.rows;
    if (!init_path.empty()) {
      require_place_for_each(tables.table, start, init_path);
      input.options.tsne.init = start.view();
    }
    announce_memory(rows / run.ranks().count(), tables.features.matrix.columns(), input.options.tsne, false,
                    run);
    const TsneResult result = tsne(tables.features.matrix, input.options.tsne, run.context(), run.ranks());
    if (!run.ranks().is_first()) return;
    run.absorb(result.report);
    write(file, result.positions, run.executor());
    run.finish({{"rows", rows},
                {"iterations", result.iterations},
                {"stop_reason", result.stop_reason},
                {"kl_divergence", result.kl_divergence},
                {"neighbor_recall", result.neighbor_recall}},
               fmt::format("{} rows in {} iterations ({}); KL divergence {:.3f}\n{}\n", rows,
                           result.iterations, result.stop_reason, result.kl_divergence, output));
  }

  void add_to_map(OutputFile& file, Run& run) {
    const Matrix<double> positions = read_positions(onto_path, run);
    const PreparedTables tables = read(positions, run);
    if (!input.reference_path.empty()) require_place_for_each(tables.reference, positions, onto_path);
    if (!input.reference_path.empty() && !input.scale_is_given) {
      run.executor().note(
          "Took the map to be of unscaled columns. If `map` made it, or --scale did, give that --scale "
          "(auto for `map`), or the places are wrong; --scale none silences this.");
    }
    const TsneMap map(tables.reference_features.matrix, positions.view(), input.options.tsne, run.context());
    run.absorb(map.report());
    const TsnePlaces places = map.transform(tables.features.matrix, run.context());
    run.absorb(places.report);
    write(file, places.positions, run.executor());
    run.finish(
        {{"rows", tables.table.rows}, {"reference_rows", positions.rows()}},
        fmt::format("{} rows placed on a map of {}\n{}\n", tables.table.rows, positions.rows(), output));
  }

  void operator()() {
    check_combination();
    Run run(common);
    run.require_one_rank(!onto_path.empty(), "--onto");
    run.require_one_rank(input.options.tsne.preview, "--preview");
    run.require_one_rank(input.options.tsne.precomputed, "--metric precomputed");
    std::vector<std::string> inputs = input.paths();
    inputs.insert(inputs.end(), {init_path, onto_path, input.options.tsne.checkpoint});
    OutputFile& file = run.output(output, {".csv", ".tsv", ".npy"}, inputs);
    input.options.tsne.seed = common.seed;
    onto_path.empty() ? make_map(file, run) : add_to_map(file, run);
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
  command.text("--onto", "FILE", job->onto_path, "Place the rows on this finished map, which stays as it is");
  command.text("--reference", "TABLE", job->input.reference_path,
               "With --onto: the table that the map was made from; give that run's options too");
  command.text("--init", "FILE", job->init_path, "Start from this x and y for each row");
  command.number("--exaggeration", 1, job->input.options.tsne.exaggeration,
                 "How much stronger attraction is at first; 1 carries on from --init (default 12)");
  declare_tsne_options(command, job->input.options.tsne, true);
  job->input.options.scale = Scale::none;
  job->input.declare(command);
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
