// An exact CART classification tree (Breiman, Friedman, Olshen and Stone, 1984).
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/executor.hpp"
#include "tree/condition.hpp"

namespace lanewise {

struct TreeNode {
  /// Rows of each class.
  std::vector<std::size_t> counts;
  std::size_t parent = 0;
  std::size_t depth = 0;
  /// Rows that pass go to node `first_child`, the others to the next. A leaf has no split.
  std::optional<Condition> split;
  std::size_t first_child = 0;
};

struct TreeOptions {
  std::size_t max_depth = SIZE_MAX;
  std::size_t min_leaf = 1;
  /// Asked of each impure node, level by level; false makes it a leaf.
  std::function<bool(const TreeNode&)> worth_splitting;
};

/// The root comes first.
using Tree = std::vector<TreeNode>;

Tree grow_tree(std::span<const RankedColumn> columns, const Labeled& target, const TreeOptions& options,
               const Executor& executor);

/// The conditions that lead from the root to a node.
std::vector<Condition> path_to(const Tree& tree, std::size_t node);

}  // namespace lanewise
