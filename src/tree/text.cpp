#include "tree/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "io/cells.hpp"

namespace lanewise {
namespace {

/// Empty if only missing cells go left.
std::string levels_text(const TreeColumn& column, const TreeNode& node, bool left) {
  std::vector<std::string_view> names(node.levels.size());
  std::ranges::transform(node.levels, names.begin(),
                         [&](std::int32_t level) -> std::string_view { return column.levels[level]; });
  std::ranges::sort(names);
  if (names.size() <= 1) return names.empty() ? "" : fmt::format("is {}{}", left ? "" : "not ", names[0]);
  return fmt::format("is {} of [{}]", left ? "one" : "none", fmt::join(names, ", "));
}

/// Past this, a number stands for the bars, so that the text grows no faster than the tree.
std::string indent(std::size_t depth) {
  constexpr std::size_t most_bars = 30;
  std::string bars;
  for (std::size_t i = 0; i < std::min(depth, most_bars); ++i) bars += "|   ";
  return depth > most_bars ? fmt::format("{}[{}] ", bars, depth) : bars;
}

}  // namespace

std::string side_text(const Tree& tree, const TreeNode& node, bool left) {
  const TreeColumn& column = tree.columns[node.column];
  const bool takes_missing = node.missing_left == left;
  const std::string test = !column.levels.empty() ? levels_text(column, node, left)
                           : std::isinf(node.threshold)
                               ? ""
                               : fmt::format("{} {}", left ? "<=" : ">", node.threshold);
  if (test.empty()) return takes_missing ? "is missing" : "is not missing";
  return column.has_missing && takes_missing ? test + ", or is missing" : test;
}

std::string answer_text(const Tree& tree, const TreeNode& node) {
  if (!tree.classes.empty()) return tree.classes[node.majority()];
  // Enough digits for a thousandth of the targets' spread.
  const double spreads = std::abs(node.values[0]) / std::sqrt(tree.nodes[0].impurity);
  const double digits = std::isfinite(spreads) ? std::min(4 + std::log10(1 + spreads), 15.0) : 15;
  const std::string rounded = fmt::format("{:.{}g}", node.values[0], static_cast<int>(digits));
  return fmt::format("{}", parse_whole<double>(rounded).value_or(node.values[0]));
}

std::string evidence_text(const Tree& tree, const TreeNode& node) {
  const std::string rows = counted(node.rows, "row");
  if (tree.classes.empty()) return fmt::format("{}, sd {:.3g}", rows, std::sqrt(node.impurity));
  // Only a pure node reads 100%.
  const double share = node.values[node.majority()] / node.weight;
  return fmt::format("{}, {:.0f}%", rows, node.impurity > 0 ? std::min(100 * share, 99.0) : 100);
}

std::string tree_text(const Tree& tree, std::size_t max_depth) {
  struct Branch {
    std::size_t node, depth;
    std::string question;
  };
  std::string text;
  for (std::vector<Branch> stack{{0, 0, "every row"}}; !stack.empty();) {
    auto [place, depth, line] = std::move(stack.back());
    stack.pop_back();
    const TreeNode& node = tree.nodes.at(place);
    const bool ends = node.is_leaf() || depth == max_depth;
    if (ends)
      line += fmt::format(": {} ({}){}", answer_text(tree, node), evidence_text(tree, node),
                          node.is_leaf() ? "" : " ...");
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' '; }, ' ');
    if (ends || depth > 0) text += indent(std::max<std::size_t>(depth, 1) - 1) + line + "\n";
    if (ends) continue;
    for (const bool left : {false, true})
      stack.push_back({left ? node.left : node.right, depth + 1,
                       tree.columns[node.column].name + " " + side_text(tree, node, left)});
  }
  return text;
}

}  // namespace lanewise
