// Decision trees: exact CART (Breiman, Friedman, Olshen and Stone, 1984) for classes and for numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lanewise/context.hpp"
#include "lanewise/matrix.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

/// The last predicts numbers; the others, classes.
enum class Criterion { gini, entropy, squared_error };

struct TreeOptions {
  Criterion criterion = Criterion::gini;
  std::optional<std::size_t> max_depth = {};
  /// The splits that gain most are taken first.
  std::optional<std::size_t> max_leaves = {};
  std::size_t min_split_rows = 2;
  std::size_t min_leaf_rows = 1;
  /// As a share of the total weight.
  double min_leaf_weight = 0;
  /// A split's gain is the fall in impurity, times the node's share of the total weight.
  double min_gain = 0;
  /// Cost-complexity pruning: what each added leaf must gain.
  double ccp_alpha = 0;
  /// Each node tries this many columns, drawn by the seed, and the others only if those give no split. Of
  /// more than 8,192 columns, it tries this many on average.
  std::optional<std::size_t> max_columns = {};
  std::uint64_t seed = 0;
  /// One for each row, or none. A row of weight 0 is left out.
  std::span<const double> weights = {};
  /// Undoes the splits whose sides all predict one class. Only the probabilities change.
  bool merge_leaves = false;
};

struct TreeColumn {
  std::string name;
  /// Empty for a column of numbers.
  std::vector<std::string> levels;
  /// Whether some training row lacked a value here.
  bool has_missing = false;
};

struct TreeNode {
  /// Both are 0 in a leaf.
  std::uint32_t left = 0;
  std::uint32_t right = 0;
  std::uint32_t column = 0;
  /// Where no training row here lacked the value, such a row takes the heavier side.
  bool missing_left = false;
  /// A number goes left if it is at most this. Infinity parts the rows with a value from those without.
  double threshold = 0;
  /// A category goes left if it is listed, by its place among the column's levels, ascending. The left is
  /// the lighter side, so a level that is new to the node takes the heavier.
  std::vector<std::int32_t> levels;

  std::size_t rows = 0;
  double weight = 0;
  /// Gini's, entropy in bits, or variance.
  double impurity = 0;
  /// The weight of each class, or the mean alone.
  std::vector<double> values;

  bool is_leaf() const { return left == 0; }
  /// The heaviest class; the first among equals.
  std::size_t majority() const;
};

struct Tree {
  Criterion criterion = Criterion::gini;
  std::vector<TreeColumn> columns;
  /// The name of what it predicts, and the classes in ascending order; none for numbers.
  std::string label;
  std::vector<std::string> classes;
  /// Each node is followed by those under its left side, then those under its right.
  std::vector<TreeNode> nodes;
  /// How many columns the training file had, used or not; 0 if that is not known.
  std::size_t file_columns = 0;
  Report report;

  std::size_t depth() const;
  /// Each column's share of all gains.
  std::vector<double> importances() const;
};

/// NaN in the data is a missing value. For classes, each distinct target is one. Sparse data runs on the CPU.
Tree fit_tree(const DataView& data, std::span<const double> targets, const TreeOptions& options = {},
              const Context& context = {});
/// Learns from every column of numbers or categories but `target` itself, which need not be the table's. Rows
/// with no target are left out.
Tree fit_tree(const Table& table, const Column& target, const TreeOptions& options = {},
              const Context& context = {});

struct TreeLeaves {
  /// Each row's place in `Tree::nodes`.
  std::vector<std::uint32_t> nodes;
  Report report;
};

/// A matrix has the tree's columns in order. A table's columns and levels are matched by name. Both run on
/// the CPU.
TreeLeaves find_leaves(const Tree& tree, const DataView& data, const Context& context = {});
TreeLeaves find_leaves(const Tree& tree, const Table& table, const Context& context = {});

struct PruningStep {
  double ccp_alpha = 0;
  /// The leaves' impurity, weighted by their shares.
  double impurity = 0;
};

/// From the whole tree to its root alone, a weakest link at a time.
std::vector<PruningStep> pruning_path(const Tree& tree);

/// Versioned, and exact. `source` names the text in errors.
std::string tree_json(const Tree& tree);
Tree parse_tree(std::string_view json, std::string_view source = "the model");

/// Nodes at `max_depth` stand for all below them.
std::string tree_text(const Tree& tree, std::size_t max_depth = SIZE_MAX);
std::string tree_svg(const Tree& tree, std::size_t max_depth = SIZE_MAX);

}  // namespace lanewise
