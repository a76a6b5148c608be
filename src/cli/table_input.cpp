#include "cli/table_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "graph/jobs.hpp"
#include "io/assemble.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/column_names.hpp"
#include "io/formats.hpp"
#include "io/parse.hpp"
#include "io/sparse.hpp"
#include "map/match.hpp"
#include "map/recipe_notes.hpp"

namespace lanewise::cli {
namespace {

char parse_delimiter(const std::string& value) {
  if (value == "tab" || value == "\\t") return '\t';
  if (value == "space") return ' ';
  if (value.size() == 1) return value[0];
  throw InputError(fmt::format("--delimiter takes one character, 'tab' or 'space', not '{}'", value));
}

/// Cuts each A,B at its commas, unless it is the whole name of a column.
std::vector<std::string> split_names(const std::vector<std::string>& lists, const Table& table,
                                     const Table& other) {
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    const bool whole = has_column(table, list) || has_column(other, list);
    std::istringstream parts(list);
    for (std::string name; std::getline(parts >> std::ws, name, whole ? '\0' : ',');) names.push_back(name);
  }
  return names;
}

void resolve_names(TableInput& input, const Table& table, const Table& other) {
  input.options.ignore = split_names(input.options.ignore, table, other);
  input.options.keep = split_names(input.options.keep, table, other);
  if (const std::vector<std::string>& log = input.log;
      !log.empty() && log != std::vector<std::string>{"auto"})
    input.options.log =
        log == std::vector<std::string>{"none"} ? std::vector<std::string>() : split_names(log, table, other);
  const auto& [option, name] = input.withheld;
  if (name.empty()) return;
  if (!has_column(other, name)) find_column(table, name, option);
  input.options.ignore.push_back(name);
}

void refuse_two_labels(const TableInput& input) {
  if (!input.labels_path.empty() && !input.options.label.empty())
    throw InputError("give --label or --labels, not both");
}

/// Without the names that only the other table has.
MapOptions options_for(const Table& table, const Table& other, MapOptions options) {
  const auto is_others = [&](const std::string& name) {
    return !has_column(table, name) && has_column(other, name);
  };
  std::erase_if(options.ignore, is_others);
  std::erase_if(options.keep, is_others);
  if (is_others(options.label)) options.label.clear();
  return options;
}

void attach_labels(Table& table, TableInput& input, Run& run) {
  // One label a line: the count, not a guess, tells whether the first line is a header.
  ReadOptions reading{'\t', input.reading.decimal, false, input.reading.encoding};
  const Source source = open_source(input.labels_path, run.executor());
  Table labels = parse_source(source, reading, run.context());
  const bool has_header = labels.rows == table.rows + 1 && labels.first_line > 0;
  if (labels.columns.size() != 1 || (labels.rows != table.rows && !has_header)) {
    throw InputError(
        fmt::format("{}: --labels needs one column with a label for each of the table's {} rows, but "
                    "this has {} x {}",
                    labels.source, table.rows, labels.rows, labels.columns.size()));
  }
  if (has_header) {
    reading.header = true;
    labels = parse_source(source, reading, run.context());
  }
  Column& column = labels.columns[0];
  input.options.label = column.name = unused_name(table, has_header ? column.name : "label");
  table.columns.push_back(std::move(column));
  hold(table, labels.storage);
}

}  // namespace

void TableInput::declare(Command& command) {
  command.text("TABLE", "FILE", path,
               "Delimited text, .npy, IDX, Matrix Market, a 10x folder, libsvm or word vectors, and with "
               "Python's extras "
               "Parquet, xlsx or .h5ad; gzipped or not; - is stdin");
  command.text("--label", "COLUMN", options.label, "A column to show and score against, never a feature");
  command.text("--labels", "FILE", labels_path, "The same from a file, one label for each row");
  command.list("--ignore", options.ignore, "Columns to leave out");
  command.list("--keep", options.keep, "Columns to use that would be left out, such as ids");
  command.choice(
      "--scale", {"auto", "none", "standard", "counts"},
      [this](std::size_t i) {
        options.scale = static_cast<Scale>(i);
        scale_is_given = true;
      },
      fmt::format("standard gives all columns one spread, counts all rows one total (default {})",
                  options.scale == Scale::none ? "none" : "auto"));
  command.list("--log", log,
               "Columns to take logarithms of, or none (default auto: skewed ones, under --scale auto)");
  command.choice(
      "--fill", {"estimate", "median"}, [this](std::size_t i) { options.fill = static_cast<Fill>(i); },
      "What a missing number becomes (default: an estimate from the rest of its row)");
  command.flag("--transpose", reading.transpose,
               "The things to compare are the file's columns, not its rows");
  declare_reading(command, reading);
}

void declare_reading(Command& command, FileOptions& reading) {
  command.text("--sheet", "NAME", reading.sheet, "Of a workbook (default: the first)");
  command.count(
      "--skip", 0, 1'000'000, [&reading](std::size_t lines) { reading.skip = lines; },
      "Lines above the table to leave out (default: found from the file)");
  command.options.push_back(
      {"--delimiter", "CHAR", "A character, 'tab' or 'space' (default: found from the file)",
       [&reading](const std::string& value) { reading.delimiter = parse_delimiter(value); }});
  command.choice(
      "--decimal", {".", ","}, [&reading](std::size_t i) { reading.decimal = ".,"[i]; },
      "The decimal mark (default: found from the file)");
  command.choice(
      "--header", {"yes", "no"}, [&reading](std::size_t i) { reading.header = i == 0; },
      "Whether the first row holds names (default: found from the file)");
  command.text("--encoding", "NAME", reading.encoding, "Such as windows-1252 or UTF-16 (default UTF-8)");
}

graph::GraphFile read_graph_file(const std::string& path, const FileOptions& reading, Run& run) {
  graph::GraphFile file = run.executor().timed(
      "read", [&] { return graph::read_graph(path, reading, extra_reader(), run.executor()); });
  run.print_notes(run.executor().report());
  return file;
}

std::vector<std::string> TableInput::paths() const {
  std::vector<std::string> all{path, labels_path, reference_path};
  for (const std::string& table : {path, reference_path})
    std::ranges::copy(tenx_name_files(table), std::back_inserter(all));
  return all;
}

Table TableInput::read(Run& run) {
  refuse_two_labels(*this);
  constexpr std::size_t graph_dimensions = 15;
  Table table = is_graph ? graph::table_of_nodes(read_graph_file(path, reading, run), graph_dimensions,
                                                 Random(options.tsne.seed), run.executor())
                         : run.read_table(path, reading);
  if (is_graph && !scale_is_given) options.scale = Scale::none;
  resolve_names(*this, table, {});
  if (!labels_path.empty()) run.executor().timed("read", [&] { attach_labels(table, *this, run); });
  return table;
}

Features TableInput::features(const Table& table, Run& run) const {
  Executor& executor = run.executor();
  Features prepared =
      executor.timed("prepare", [&] { return prepare(table, options, executor, run.ranks()); });
  if (options.scale == Scale::none && !scale_is_given && !is_graph && may_advise_scale)
    note_uneven_spans(prepared, executor);
  if (!run.ranks().is_alone() && (table.first_line > 0 || !table.matrix || prepared.storage)) {
    executor.note(
        "Each rank holds the whole table. Of a .npy file that needs no scaling or filling, each reads only "
        "its share.");
  }
  run.print_notes(executor.report());
  return prepared;
}

PreparedTables TableInput::read_and_prepare(Run& run) {
  PreparedTables both;
  if (reference_path.empty()) {
    both.table = read(run);
    both.features = features(both.table, run);
    return both;
  }
  refuse_two_labels(*this);
  both.table = run.read_table(path, reading);
  both.reference = run.read_table(reference_path, reading);
  add_unlisted_columns(both.table, column_names(both.reference));
  add_unlisted_columns(both.reference, column_names(both.table));
  resolve_names(*this, both.table, both.reference);
  const MapOptions reference_options = options_for(both.reference, both.table, options);
  options = options_for(both.table, both.reference, options);
  Executor& executor = run.executor();
  executor.timed("prepare", [&] {
    // The reference's notes were shown when it was first used.
    Executor unheard(run.context());
    both.reference_features = prepare(both.reference, reference_options, unheard);
    both.features = prepare_like(both.table, both.reference, both.reference_features, options, executor);
  });
  run.print_notes(executor.report());
  if (!labels_path.empty()) executor.timed("read", [&] { attach_labels(both.table, *this, run); });
  return both;
}

std::vector<double> read_weights(const Table& table, const std::string& name) {
  const std::size_t column = find_column(table, name, "--weights");
  const Matrix<double> weights = gather_numbers(table, {column});
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (weights[row][0] >= 0) continue;
    throw InputError(fmt::format("{}: data row {} of column '{}' is {}; a weight must be 0 or more",
                                 table.source, row + 1, excerpt(table.columns[column].name),
                                 weights[row][0]));
  }
  return {weights.values().begin(), weights.values().end()};
}

std::string unused_name(const Table& table, std::string name) {
  while (std::ranges::count(table.columns, name, &Column::name) > 0) name += '_';
  return name;
}

}  // namespace lanewise::cli
