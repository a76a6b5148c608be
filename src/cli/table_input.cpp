#include "cli/table_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "io/parse.hpp"

namespace lanewise::cli {
namespace {

char parse_delimiter(const std::string& value) {
  if (value == "tab" || value == "\\t") return '\t';
  if (value == "space") return ' ';
  if (value.size() == 1) return value[0];
  throw InputError(fmt::format("--delimiter takes one character, 'tab' or 'space', not '{}'", value));
}

/// Cuts each A,B at its commas, unless it is the whole name of a column.
std::vector<std::string> split_names(const Table& table, const std::vector<std::string>& lists) {
  std::vector<std::string> names;
  for (const std::string& list : lists) {
    const bool whole = std::ranges::count(table.columns, list, &Column::name) > 0;
    std::istringstream parts(list);
    for (std::string name; std::getline(parts >> std::ws, name, whole ? '\0' : ',');) names.push_back(name);
  }
  return names;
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
  table.storage = std::make_shared<std::pair<std::shared_ptr<const void>, std::shared_ptr<const void>>>(
      table.storage, labels.storage);
}

}  // namespace

void TableInput::declare(Command& command) {
  command.text("TABLE", "FILE", path,
               "CSV, TSV, blank-separated text, .npy or IDX, gzipped or not; - is stdin");
  command.text("--label", "COLUMN", options.label, "A column to show and score against, never a feature");
  command.text("--labels", "FILE", labels_path, "The same from a file, one label for each row");
  command.list("--ignore", options.ignore, "Columns to leave out");
  command.list("--keep", options.keep, "Columns to use even though they look like ids");
  command.choice(
      "--scale", {"auto", "none", "standard"},
      [this](std::size_t i) { options.scale = static_cast<Scale>(i); },
      fmt::format("Whether to give all columns the same spread (default {})",
                  options.scale == Scale::none ? "none" : "auto"));
  command.options.push_back(
      {"--delimiter", "CHAR", "A character, 'tab' or 'space' (default: found from the file)",
       [this](const std::string& value) { reading.delimiter = parse_delimiter(value); }});
  command.choice(
      "--decimal", {".", ","}, [this](std::size_t i) { reading.decimal = ".,"[i]; },
      "The decimal mark (default: found from the file)");
  command.choice(
      "--header", {"yes", "no"}, [this](std::size_t i) { reading.header = i == 0; },
      "Whether the first row holds names (default: found from the file)");
  command.text("--encoding", "NAME", reading.encoding, "Such as windows-1252 or UTF-16 (default UTF-8)");
}

Table TableInput::read(Run& run) {
  if (!labels_path.empty() && !options.label.empty()) throw InputError("give --label or --labels, not both");
  Table table = read_table(path, reading, run.context());
  run.absorb(table.report);
  options.ignore = split_names(table, options.ignore);
  options.keep = split_names(table, options.keep);
  if (!labels_path.empty()) run.executor().timed("read", [&] { attach_labels(table, *this, run); });
  return table;
}

Features TableInput::features(const Table& table, Run& run) const {
  Executor& executor = run.executor();
  Features prepared = executor.timed("prepare", [&] { return prepare(table, options, executor); });
  run.print_notes(executor.report());
  return prepared;
}

void declare_tsne_options(Command& command, TsneOptions& options) {
  command.number("--perplexity", 1, options.perplexity,
                 "About how many neighbours each row attends to (default 30)");
  command.count(
      "--pca", 0, SIZE_MAX, [&options](std::size_t n) { options.pca = n; },
      "Principal components to use; 0 keeps every column (default 50)");
  command.count_or_auto("--iterations", options.iterations, "auto stops when the map has settled (default)");
  command.choice(
      "--reorder", {"auto", "none"}, [&options](std::size_t i) { options.reorder = i == 0; },
      "Renumber rows along the map, for speed (default auto)");
  command.choice(
      "--metric", {"euclidean", "cosine"},
      [&options](std::size_t i) { options.metric = static_cast<Metric>(i); },
      "What makes rows alike (default euclidean)");
}

std::string unused_name(const Table& table, std::string name) {
  while (std::ranges::count(table.columns, name, &Column::name) > 0) name += '_';
  return name;
}

}  // namespace lanewise::cli
