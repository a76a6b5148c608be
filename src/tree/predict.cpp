// Sending rows down a tree.
#include <fmt/core.h>

#include <list>
#include <unordered_map>

#include "blocks/check.hpp"
#include "gpu/choose.hpp"
#include "io/cells.hpp"
#include "io/column_names.hpp"
#include "io/match.hpp"
#include "io/summary.hpp"
#include "tree/data.hpp"

namespace lanewise {
namespace {

TreeLeaves walk(const Tree& tree, const TreeData& data, Executor& executor) {
  if (tree.nodes.empty()) throw InputError("tree: the tree has no nodes");
  TreeLeaves leaves{std::vector<std::uint32_t>(data.rows()), {}};
  executor.timed("predict", [&] {
    // A few rows take their steps in turn, so that their reads overlap.
    const double steps = executor.sum(data.rows(), 64, [&](std::size_t begin, std::size_t end) {
      std::array<std::uint32_t, 64> walking;
      std::size_t count = 0, taken = 0;
      for (std::size_t row = begin; row < end && !tree.nodes[0].is_leaf(); ++row) walking[count++] = row;
      while (count > 0) {
        taken += count;
        for (const std::uint32_t row : std::span(walking).first(std::exchange(count, 0))) {
          const TreeNode& node = tree.nodes[leaves.nodes[row]];
          leaves.nodes[row] = std::array{node.right, node.left}[data.goes_left(node, row) ? 1 : 0];
          walking[count] = row;
          count += tree.nodes[leaves.nodes[row]].is_leaf() ? 0 : 1;
        }
      }
      return static_cast<double>(taken);
    });
    Trace::count({steps, sizeof(double) * steps, true});
  });
  leaves.report = executor.report();
  return leaves;
}

/// A table's columns in the tree's terms, whatever type the reader gave them.
class MatchedColumns {
 public:
  MatchedColumns(const Tree& tree, const Table& table, Executor& executor)
      : table_(table), executor_(executor), data_(table.rows) {
    const auto are_unnamed = [](const auto& columns) {
      return std::ranges::all_of(columns, [](const auto& column) { return is_unnamed(column.name); });
    };
    const bool by_order = !table.ends_at_last_entry && table.columns.size() == tree.columns.size() &&
                          (are_unnamed(table.columns) || are_unnamed(tree.columns));
    if (by_order && !std::ranges::equal(table.columns, tree.columns, {}, &Column::name, &TreeColumn::name))
      executor.note("Matched the columns by their order, as the table or the model has no names for them.");
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t c = 0; c < table.columns.size(); ++c) places.emplace(table.columns[c].name, c);
    const std::vector<ColumnSummary> summaries = summarize(table, executor);
    std::vector<const Column*> found;
    bool has_category = false;
    for (const TreeColumn& wanted : tree.columns) {
      const std::size_t c = by_order                       ? found.size()
                            : places.contains(wanted.name) ? places[wanted.name]
                                                           : find_column(table, wanted.name, "the model");
      if (wanted.levels.empty() && summaries[c].infinite > 0) refuse_infinities(table, table.columns[c]);
      found.push_back(&table.columns[c]);
      has_category |= !wanted.levels.empty();
    }
    if (!has_category) data_ = TreeData::of_sparse(found, table.rows).value_or(data_);
    for (std::size_t c = data_.columns(); c < found.size(); ++c)
      tree.columns[c].levels.empty() ? add_numbers(*found[c]) : add_category(*found[c], tree.columns[c]);
  }

  const TreeData& data() const { return data_; }

 private:
  void add_numbers(const Column& column) {
    if (column.type == ColumnType::number) return data_.add_numbers(column);
    std::vector<double>& numbers = numbers_.emplace_back(table_.rows, NAN);
    for (std::size_t row = 0; row < table_.rows; ++row) {
      const std::string cell = cell_text(column, row);
      if (is_missing(cell)) continue;
      numbers[row] = parse_number(cell, '.').value_or(parse_truth(cell).value_or(NAN));
      if (std::isfinite(numbers[row])) continue;
      throw InputError(
          fmt::format("{}: the model needs numbers in '{}', but data row {} has '{}'; correct or empty it",
                      table_.source, excerpt(column.name), row + 1, excerpt(cell)));
    }
    data_.add_numbers(MatrixView{numbers.data(), numbers.size(), 1});
  }

  void add_category(const Column& column, const TreeColumn& wanted) {
    std::vector<std::int32_t>& codes = codes_.emplace_back(match_levels(column, table_.rows, wanted.levels));
    const auto is_new = [&](std::int32_t code) { return code == std::ssize(wanted.levels); };
    if (const auto first = std::ranges::find_if(codes, is_new); first != codes.end()) {
      executor_.note(fmt::format(
          "{} row(s) have a value of '{}' that training did not, such as '{}'; they take the heavier side.",
          std::ranges::count_if(codes, is_new), excerpt(column.name),
          excerpt(cell_text(column, first - codes.begin()))));
    }
    data_.add_category(codes);
  }

  const Table& table_;
  Executor& executor_;
  std::list<std::vector<double>> numbers_;
  std::list<std::vector<std::int32_t>> codes_;
  TreeData data_;
};

}  // namespace

TreeLeaves find_leaves(const Tree& tree, const DataView& data, const Context& context) {
  gpu::require_cpu(context, "a tree's prediction");
  Executor executor(context);
  if (data.columns() != tree.columns.size())
    throw InputError(fmt::format("tree: the data has {} columns, but the model has {}", data.columns(),
                                 tree.columns.size()));
  for (const TreeColumn& column : tree.columns) {
    if (!column.levels.empty())
      throw InputError(
          fmt::format("tree: '{}' is a category, so the model needs a table", excerpt(column.name)));
  }
  check_matrix(data, "tree", executor, true);
  return walk(tree, TreeData(data), executor);
}

TreeLeaves find_leaves(const Tree& tree, const Table& table, const Context& context) {
  gpu::require_cpu(context, "a tree's prediction");
  Executor executor(context);
  return walk(tree, MatchedColumns(tree, table, executor).data(), executor);
}

}  // namespace lanewise
