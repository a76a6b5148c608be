#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "base/buffer.hpp"
#include "base/view.hpp"
#include "cli/tree.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/column_names.hpp"
#include "io/match.hpp"
#include "io/sparse.hpp"
#include "io/write.hpp"

namespace lanewise::cli {
namespace {

/// None unless every class is a number.
std::vector<double> classes_as_numbers(const Tree& tree) {
  std::vector<double> numbers;
  for (const std::string& name : tree.classes) {
    numbers.push_back(parse_whole<double>(name).value_or(NAN));
    if (fmt::format("{}", numbers.back()) != name || !std::isfinite(numbers.back())) return {};
  }
  return numbers;
}

/// A column of predictions, then perhaps one for each class's probability.
class Predictions {
 public:
  Predictions(const Tree& tree, const std::vector<std::uint32_t>& leaves, bool with_probabilities)
      : tree_(tree),
        numbers_(leaves.size(), 1 + (with_probabilities ? tree.classes.size() : 0)),
        names_{"prediction"} {
    const std::vector<double> class_numbers = classes_as_numbers(tree);
    are_words_ = class_numbers.size() < tree.classes.size();
    for (std::size_t c = 1; c < numbers_.columns(); ++c) names_.push_back("p_" + tree.classes[c - 1]);
    for (std::size_t row = 0; row < leaves.size(); ++row) {
      const TreeNode& leaf = tree.nodes[leaves[row]];
      classes_.push_back(static_cast<std::int32_t>(leaf.majority()));
      numbers_[row][0] = class_numbers.empty() ? leaf.values[0] : class_numbers[classes_.back()];
      for (std::size_t c = 1; c < numbers_.columns(); ++c)
        numbers_[row][c] = leaf.values[c - 1] / leaf.weight;
    }
  }

  void write(OutputFile& file, const Executor& executor) const {
    if (!are_words_) return write_matrix(file, numbers_.view(), names_, names_.size() == 1, executor);
    if (ending_of(file.path()) == ".npy")
      throw InputError(fmt::format("{}: the classes are words, which need .csv or .tsv", file.path()));
    std::vector<Column> columns{{names_[0], ColumnType::category, {}, classes_, tree_.classes, {}}};
    for (std::size_t c = 1; c < names_.size(); ++c)
      columns.push_back({names_[c], ColumnType::number, column_of(numbers_.view(), c), {}, {}, {}});
    std::vector<const Column*> pointers(columns.size());
    std::iota(pointers.begin(), pointers.end(), columns.data());
    write_delimited(file, pointers, numbers_.rows(), executor);
  }

  /// Over the rows that have a label; empty if none has.
  Json score(const Column& label, Executor& executor) const {
    return tree_.classes.empty() ? score_amounts(label) : score_classes(label, executor);
  }

 private:
  Json score_classes(const Column& label, Executor& executor) const {
    const std::vector<std::int32_t> truth = match_levels(label, classes_.size(), tree_.classes);
    double known = 0, right = 0;
    for (std::size_t row = 0; row < truth.size(); ++row) {
      known += truth[row] != Column::missing_code ? 1 : 0;
      right += truth[row] == classes_[row] ? 1 : 0;
    }
    if (const auto gaps = std::ranges::count(truth, Column::missing_code); gaps > 0)
      executor.note(fmt::format("{} row(s) have no label, and are not scored.", gaps));
    if (const auto strangers = std::ranges::count(truth, std::ssize(tree_.classes)); strangers > 0)
      executor.note(fmt::format(
          "{} row(s) have a label that is none of the model's classes, and count as wrong.", strangers));
    return known > 0 ? Json{{"accuracy", right / known}} : Json::object();
  }

  Json score_amounts(const Column& label) const {
    if (label.type != ColumnType::number)
      throw InputError(
          fmt::format("the model predicts numbers, but '{}' holds text; correct it, or --ignore it",
                      excerpt(label.name)));
    double known = 0, mean = 0, scatter = 0, errors = 0;
    for (std::size_t row = 0; row < numbers_.rows(); ++row) {
      const double truth = number_at(label, row), step = truth - mean;
      if (std::isnan(truth)) continue;
      mean += step / ++known;
      scatter += step * (truth - mean);
      errors += std::pow(truth - numbers_[row][0], 2);
    }
    Json keys = known > 0 ? Json{{"rmse", std::sqrt(errors / known)}} : Json::object();
    if (scatter > 0) keys["r2"] = 1 - errors / scatter;
    return keys;
  }

  const Tree& tree_;
  Matrix<double> numbers_;
  std::vector<std::string> names_;
  std::vector<std::int32_t> classes_;
  bool are_words_ = false;
};

struct TreePredict {
  CommonOptions common;
  TableInput input;
  std::string model_path;
  std::string output = "predictions.csv";
  bool with_probabilities = false;

  void operator()() {
    Run run(common);
    std::vector<std::string> inputs = input.paths();
    inputs.push_back(model_path);
    OutputFile& file = run.output(output, {".csv", ".tsv", ".npy"}, inputs);
    const Tree tree = read_model(model_path, run);
    if (with_probabilities && tree.classes.empty())
      throw InputError(
          fmt::format("{}: this model predicts numbers, so it has no --probabilities", model_path));
    Table table = input.read(run);
    std::vector<std::string> names;
    names.reserve(tree.columns.size());
    for (const TreeColumn& column : tree.columns) names.push_back(column.name);
    add_unlisted_columns(table, names);
    const bool is_renumbered = !keeps_numbering(table, tree);
    for (const std::string& name : input.options.ignore)
      take_column(table, find_column(table, name, "--ignore"));
    const std::optional<Column> label = take_label(table, tree, !is_renumbered);
    if (is_renumbered && table.columns.size() != tree.columns.size()) {
      throw InputError(
          fmt::format("{}: with no header, it needs the training file's {} columns, with or without the "
                      "label, or just the {} that the model uses",
                      table.source, tree.file_columns, tree.columns.size()));
    }
    const TreeLeaves leaves = find_leaves(tree, table, run.context());
    run.absorb(leaves.report);
    const Predictions predictions(tree, leaves.nodes, with_probabilities);
    run.executor().timed("write", [&] { predictions.write(file, run.executor()); });
    Json keys = label ? predictions.score(*label, run.executor()) : Json::object();
    std::string text = fmt::format("{} rows predicted", table.rows);
    for (const auto& [name, value] : keys.items())
      text += fmt::format("; {} {:.4g}", name, value.get<double>());
    keys["rows"] = table.rows;
    run.finish(keys, fmt::format("{}\n{}\n", text, output));
  }

  /// Whether columns with no names have the numbers that they had in training. Where only the label is gone,
  /// the others get theirs back.
  bool keeps_numbering(Table& table, const Tree& tree) const {
    const std::size_t own = table.columns.size() - (input.labels_path.empty() ? 0 : 1);
    const auto columns = std::span(table.columns).first(own);
    if (tree.file_columns == 0 || own == tree.file_columns ||
        !std::ranges::all_of(columns, is_unnamed, &Column::name))
      return true;
    const bool names_some =
        !input.options.ignore.empty() || (input.labels_path.empty() && !input.options.label.empty());
    if (own + 1 != tree.file_columns || !is_unnamed(tree.label) || names_some || own == tree.columns.size())
      return false;
    for (std::size_t c = 0, place = 0; c < own; ++c, ++place) {
      if (unnamed_column(place) == tree.label) ++place;
      columns[c].name = unnamed_column(place);
    }
    return true;
  }

  static Column take_column(Table& table, std::size_t place) {
    Column column = std::move(table.columns[place]);
    table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(place));
    table.matrix.reset();
    return column;
  }

  /// The one named, or else a spare column with the name that it had in training.
  std::optional<Column> take_label(Table& table, const Tree& tree, bool by_name) const {
    const auto is_label = [&](const auto& column) {
      return lower_case(column.name) == lower_case(tree.label);
    };
    const bool is_there =
        by_name &&
        std::ranges::count_if(table.columns, is_label) > std::ranges::count_if(tree.columns, is_label) &&
        (table.columns.size() > tree.columns.size() || !is_unnamed(tree.label));
    if (input.options.label.empty() && !is_there) return std::nullopt;
    return take_column(
        table, find_column(table, input.options.label.empty() ? tree.label : input.options.label, "--label"));
  }
};

}  // namespace

Command tree_predict_command() {
  const auto job = std::make_shared<TreePredict>();
  Command command{"tree predict",
                  "Give each row a tree's answer",
                  "lanewise tree predict examples/garden-tree.json examples/garden.csv -o predictions.csv",
                  {},
                  [job] { (*job)(); }};
  command.text("MODEL", "FILE", job->model_path, "What `tree fit` wrote");
  command.text("-o,--output", "FILE", job->output,
               "A prediction for each row, as .csv, .tsv or .npy (default predictions.csv)");
  command.flag("--probabilities", job->with_probabilities, "Add a column for each class");
  declare_tree_input(command, job->input,
                     "The true answers, to score against (default: the model's label, if it is there)");
  command.leave_out({"--keep"});
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
