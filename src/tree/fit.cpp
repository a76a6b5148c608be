// From the caller's data and options to what the driver takes.
#include <fmt/core.h>

#include <map>
#include <numeric>

#include "base/indices.hpp"
#include "blocks/check.hpp"
#include "gpu/choose.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/match.hpp"
#include "io/summary.hpp"
#include "tree/grow.hpp"

namespace lanewise {
namespace {

/// Squares of these, and sums of weights, stay finite.
constexpr double largest_target = 1e150;
/// Below this, the CPU is done in about the time that a GPU takes to start and be fed.
constexpr std::size_t fewest_cells_for_gpu = 100'000'000;

void check_options(const TreeOptions& options) {
  const auto require = [](bool holds, std::string_view rule) {
    if (!holds) throw InputError(fmt::format("tree: {}", rule));
  };
  require(options.max_leaves != 0U, "there must be at least 1 leaf");
  require(options.max_columns != 0U, "a node must try at least 1 column");
  require(options.min_leaf_rows > 0, "a leaf must have at least 1 row");
  require(options.min_leaf_weight >= 0 && options.min_leaf_weight <= 1,
          "a leaf's least weight must be from 0 to 1");
  require(!options.merge_leaves || options.criterion != Criterion::squared_error,
          "only leaves with classes can be merged");
  require(options.min_gain >= 0, "the least gain must be 0 or more");
  require(options.ccp_alpha >= 0, "the pruning alpha must be 0 or more");
  require(std::reduce(options.weights.begin(), options.weights.end()) < 1e300,
          "the weights must add up to less than 1e300");
}

/// Each row's number or class; NaN where it has none.
class Labels {
 public:
  Labels(const Column& column, std::size_t rows, Criterion criterion) : column_(column), values_(rows) {
    const std::size_t given =
        column.type == ColumnType::number ? column.numbers.rows : column.codes.size() + column.cells.size();
    if (given != rows && !column.listed_rows)
      throw InputError(fmt::format("tree: there are {} targets for {} rows", given, rows));
    if (column.type == ColumnType::number) {
      read_targets();
      if (criterion != Criterion::squared_error)
        number_classes([&](std::size_t row) { return values_[row]; });
    } else if (criterion != Criterion::squared_error) {
      for (std::size_t row = 0; row < rows; ++row) values_[row] = cell_text(column, row).empty() ? NAN : 0;
      number_classes([&](std::size_t row) { return cell_text(column, row); });
    } else {
      throw InputError(
          fmt::format("tree: squared error needs numbers, but '{}' holds text", excerpt(column.name)));
    }
  }

  const std::vector<double>& values() const { return values_; }
  const std::vector<std::string>& classes() const { return classes_; }

 private:
  void read_targets() {
    read_numbers(column_, 0, values_.size(), values_.data());
    const auto wild =
        std::ranges::find_if(values_, [](double value) { return std::abs(value) > largest_target; });
    if (wild == values_.end()) return;
    throw InputError(fmt::format("tree: the target of row {} (counting from 1) is {}; the limit is {}",
                                 wild - values_.begin() + 1, *wild, largest_target));
  }

  void number_classes(const auto& key_at) {
    std::map<decltype(key_at(0)), std::size_t> places;
    for (std::size_t row = 0; row < values_.size(); ++row) {
      if (!std::isnan(values_[row])) places.try_emplace(key_at(row), row);
      if (places.size() <= most_classes) continue;
      throw InputError(
          fmt::format("tree: '{}' has over {} classes, which is the limit; for numbers, use squared error",
                      excerpt(column_.name), most_classes));
    }
    for (auto& [key, place] : places)
      classes_.push_back(cell_text(column_, std::exchange(place, classes_.size())));
    for (std::size_t row = 0; row < values_.size(); ++row) {
      if (!std::isnan(values_[row])) values_[row] = static_cast<double>(places.at(key_at(row)));
    }
  }

  const Column& column_;
  std::vector<double> values_;
  std::vector<std::string> classes_;
};

/// The weights with 0 for the rows that have no target; none if all have one.
std::vector<double> weights_without_gaps(const TreeTarget& target, Executor& executor) {
  const auto gaps = std::ranges::count_if(target.values, [](double value) { return std::isnan(value); });
  if (gaps == 0) return {};
  std::vector<double> weights(target.values.size());
  for (std::size_t row = 0; row < weights.size(); ++row)
    weights[row] = std::isnan(target.values[row]) ? 0 : target.weight(row);
  if (std::ranges::max(weights) == 0) throw InputError("tree: no row has both a label and a weight");
  executor.note(fmt::format("Left out {} row(s) that have no label.", gaps));
  return weights;
}

/// `tree` brings the columns and any notes; `check` looks at the data.
Tree fit(Tree tree, const TreeData& data, const Column& label, const TreeOptions& options,
         const Context& context, const std::function<void(const Executor&)>& check) {
  check_weights(options.weights, data.rows(), "tree");
  check_options(options);
  if (data.sparse()) gpu::require_cpu(context, "a tree of sparse data");
  const bool would_gain = !data.sparse() && data.rows() * data.columns() >= fewest_cells_for_gpu;
  const auto job = [&](Executor& executor, fpga::Transport* core) {
    const Labels labels = executor.timed("check", [&] {
      check(executor);
      return Labels(label, data.rows(), options.criterion);
    });
    TreeTarget target{labels.values(), labels.classes().size(), options.weights};
    const std::vector<double> weights = weights_without_gaps(target, executor);
    if (!weights.empty()) target.weights = weights;
    grow_tree(data, target, options, tree, core, executor);
    tree.classes = labels.classes();
  };
  tree.report = gpu::run_on_device_or_core(context, would_gain, "split", job);
  tree.criterion = options.criterion;
  tree.label = label.name;
  return tree;
}

}  // namespace

Tree fit_tree(const DataView& data, std::span<const double> targets, const TreeOptions& options,
              const Context& context) {
  Column label;
  label.name = "target";
  label.numbers = {targets.data(), targets.size(), 1};
  Tree tree;
  for (std::size_t c = 0; c < data.columns(); ++c) tree.columns.push_back({unnamed_column(c), {}});
  return fit(std::move(tree), TreeData(data), label, options, context,
             [&](const Executor& executor) { check_matrix(data, "tree", executor, true); });
}

Tree fit_tree(const Table& table, const Column& target, const TreeOptions& options, const Context& context) {
  Tree tree;
  std::vector<const Column*> used;
  for (const Column& column : table.columns) {
    if (&column == &target || column.type == ColumnType::text || column.type == ColumnType::date ||
        column.is_annotation)
      continue;
    used.push_back(&column);
    tree.columns.push_back({column.name, column.levels});
    // A category with no value at all must not pass for numbers.
    if (column.type == ColumnType::category && column.levels.empty()) tree.columns.back().levels = {""};
  }
  if (table.rows == 0 || tree.columns.empty())
    throw InputError(
        fmt::format("{}: a tree needs rows, and a column of numbers or categories", table.source));
  TreeData data = TreeData::of_sparse(used, table.rows).value_or(TreeData(table.rows));
  for (const Column* column : std::span(used).subspan(data.columns()))
    column->type == ColumnType::number ? data.add_numbers(*column) : data.add_category(column->codes);
  return fit(std::move(tree), data, target, options, context, [&](const Executor& executor) {
    const std::vector<ColumnSummary> summaries = summarize(table, executor);
    for (std::size_t c = 0; c < summaries.size(); ++c) {
      if (summaries[c].infinite > 0) refuse_infinities(table, table.columns[c]);
    }
  });
}

}  // namespace lanewise
