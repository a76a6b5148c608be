#include <fmt/core.h>

#include <cmath>
#include <set>
#include <unordered_map>

#include "cli/tree.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/column_names.hpp"
#include "map/select.hpp"

namespace lanewise::cli {
namespace {

bool looks_like_classes(const Column& label, std::size_t rows, const ColumnSummary& summary) {
  constexpr std::size_t most_codes = 30;
  std::set<double> values;
  for (std::size_t row = 0; row < rows; ++row) {
    const double value = number_at(label, row);
    if (std::isnan(value)) continue;
    if (value != std::floor(value)) return false;
    if (values.size() <= most_codes) values.insert(value);
  }
  const bool are_digits = summary.min >= -1 && summary.max <= 9;
  return are_digits || values.size() <= std::clamp<std::size_t>(rows / 5, 2, most_codes);
}

Criterion choose_criterion(const Column& label, std::size_t rows, const ColumnSummary& summary,
                           Executor& executor) {
  if (label.type != ColumnType::number) return Criterion::gini;
  const bool classes = looks_like_classes(label, rows, summary);
  executor.note(fmt::format(
      classes
          ? fmt::runtime("Took the numbers in '{}' as classes (--criterion squared-error predicts amounts).")
          : fmt::runtime("Took the numbers in '{}' as amounts (--criterion gini takes them as classes)."),
      excerpt(label.name)));
  return classes ? Criterion::gini : Criterion::squared_error;
}

/// Text and dates, whose values the reader found too many for a category.
void make_category(Column& column) {
  if (column.cells.empty()) return;
  std::unordered_map<std::string_view, std::int32_t> codes{{"", Column::missing_code}};
  for (const std::string_view cell : std::exchange(column.cells, {})) {
    const auto [entry, is_new] = codes.try_emplace(cell, std::ssize(column.levels));
    if (is_new) column.levels.emplace_back(cell);
    column.codes.push_back(entry->second);
  }
  column.type = ColumnType::category;
}

struct TreeFit {
  CommonOptions common;
  TableInput input;
  TreeOptions options;
  std::optional<Criterion> criterion;
  std::string weights_column;
  std::string output = "model.json";

  void operator()() {
    if (input.options.label.empty() && input.labels_path.empty())
      throw InputError("say what to predict, with --label COLUMN or --labels FILE");
    Run run(common);
    Executor& executor = run.executor();
    OutputFile& file = run.output(output, {".json"}, input.paths());
    Table table = input.read(run);
    for (const std::string& name : input.options.keep)
      make_category(table.columns[find_column(table, name, "--keep")]);
    const std::size_t label = find_column(table, input.options.label, "--label");
    std::vector<double> weights;
    if (!weights_column.empty()) {
      weights = read_weights(table, weights_column);
      input.options.ignore.push_back(weights_column);
    }
    Table features;
    features.source = table.source;
    features.rows = table.rows;
    executor.timed("prepare", [&] {
      const std::vector<ColumnSummary> summaries = summarize(table, executor);
      for (const std::size_t c : select_columns(table, summaries, input.options, false, executor, true))
        features.columns.emplace_back(table.columns[c]).is_annotation = false;
      options.criterion =
          criterion ? *criterion
                    : choose_criterion(table.columns[label], table.rows, summaries[label], executor);
    });
    run.print_notes(executor.report());
    options.weights = weights;
    options.seed = common.seed;
    Tree tree = fit_tree(features, table.columns[label], options, run.context());
    tree.file_columns = table.columns.size() - (input.labels_path.empty() ? 0 : 1);
    if (tree.classes.size() == 1)
      executor.note("The label has only one class, so there is nothing to learn.");
    run.absorb(tree.report);
    executor.timed("write", [&] { file.write(tree_json(tree)); });
    run.finish(tree_keys(tree), fmt::format("{}\n{}\n", tree_summary(tree), output));
  }
};

}  // namespace

Command tree_fit_command() {
  const auto job = std::make_shared<TreeFit>();
  TreeOptions& options = job->options;
  Command command{"tree fit",
                  "Learn a decision tree that predicts one column from the others",
                  "lanewise tree fit examples/garden.csv --label kind --max-depth 3 -o model.json",
                  {},
                  [job] { (*job)(); }};
  const auto count = [&](const std::string& name, std::size_t least, auto& target, const char* help) {
    command.count(
        name, least, SIZE_MAX, [&target](std::size_t n) { target = n; }, help);
  };
  command.text("-o,--output", "FILE", job->output, "The model, as .json (default model.json)");
  command.choice(
      "--criterion", {"auto", "gini", "entropy", "squared-error"},
      [job](std::size_t i) {
        job->criterion = i == 0 ? std::nullopt : std::optional(static_cast<Criterion>(i - 1));
      },
      "squared-error predicts amounts, the others classes (default auto)");
  count("--max-depth", 0, options.max_depth, "The most questions for one row (default: no limit)");
  count("--max-leaves", 1, options.max_leaves,
        "The most leaves; the best splits come first (default: no limit)");
  count("--min-leaf", 1, options.min_leaf_rows, "The fewest rows in a leaf (default 1)");
  count("--min-split", 2, options.min_split_rows, "The fewest rows in a node that is split (default 2)");
  command.number("--min-gain", 0, options.min_gain,
                 "What a split must take off the tree's impurity (default 0)");
  command.number("--ccp-alpha", 0, options.ccp_alpha,
                 "Prune until each added leaf gains more than this (default 0)");
  command.flag("--merge-leaves", options.merge_leaves, "Undo the splits whose sides predict the same class");
  command.text("--weights", "COLUMN", job->weights_column, "How much each row counts");
  declare_tree_input(command, job->input, "The column to predict");
  std::ranges::find(command.options, "--keep", &Option::names)->help =
      "Columns to use even though they look like ids or free text";
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
