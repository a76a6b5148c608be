#include "tree/tree.hpp"

#include <algorithm>

#include "base/indices.hpp"
#include "tree/split.hpp"

namespace lanewise {

Tree grow_tree(std::span<const RankedColumn> columns, const Labeled& target, const TreeOptions& options,
               const Executor& executor) {
  std::vector<std::uint32_t> all_rows = all_indices(target.labels.size());
  Tree tree;
  std::vector<std::span<std::uint32_t>> rows_of;
  const auto add_node = [&](std::span<std::uint32_t> rows, std::size_t parent, std::size_t depth) {
    tree.push_back({std::vector<std::size_t>(target.classes), parent, depth, std::nullopt, 0});
    for (const std::uint32_t row : rows) ++tree.back().counts[target.labels[row]];
    rows_of.push_back(rows);
  };

  add_node(all_rows, 0, 0);
  for (std::size_t node = 0; node < tree.size(); ++node) {
    const auto rows = rows_of[node];
    const std::size_t depth = tree[node].depth;
    if (depth == options.max_depth || std::ranges::max(tree[node].counts) == rows.size()) continue;
    if (options.worth_splitting && !options.worth_splitting(tree[node])) continue;
    const std::optional<Condition> split = find_split(columns, rows, target, options.min_leaf, executor);
    if (!split) continue;
    tree[node].split = split;
    tree[node].first_child = tree.size();
    const auto failing = std::stable_partition(rows.begin(), rows.end(), [&](std::uint32_t row) {
      return split->holds(columns[split->column], row);
    });
    add_node({rows.begin(), failing}, node, depth + 1);
    add_node({failing, rows.end()}, node, depth + 1);
  }
  return tree;
}

std::vector<Condition> path_to(const Tree& tree, std::size_t node) {
  std::vector<Condition> path;
  for (; node != 0; node = tree[node].parent) {
    const TreeNode& parent = tree[tree[node].parent];
    path.insert(path.begin(), node == parent.first_child ? *parent.split : parent.split->negated());
  }
  return path;
}

}  // namespace lanewise
