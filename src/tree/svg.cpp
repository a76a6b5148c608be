// A tree drawn from left to right, with a line for each leaf, so that names have room at any size.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/markup.hpp"
#include "io/utf8.hpp"
#include "tree/text.hpp"

namespace lanewise {
namespace {

constexpr double margin = 16, box_height = 50, line_height = 58, column_gap = 36, letter_width = 7.3,
                 padding = 9;
constexpr std::size_t most_letters = 48;

struct Box {
  const TreeNode* node;
  std::size_t parent, depth;
  bool ends;
  /// The condition that leads here, and what the tree would answer.
  std::string condition, answer;
  double y = 0;
};

std::string shortened(std::string text) {
  if (count_characters(text) <= most_letters) return text;
  std::size_t end = 0;
  for (std::size_t seen = 0; seen < most_letters; ++end) seen += continues_character(text[end]) ? 0 : 1;
  return text.substr(0, end - 1) + "…";
}

std::vector<Box> lay_out(const Tree& tree, std::size_t max_depth) {
  std::vector<Box> boxes;
  double next_y = margin;
  for (std::vector<Box> stack{{&tree.nodes.at(0), 0, 0, false, tree.label, ""}}; !stack.empty();) {
    Box& box = boxes.emplace_back(std::move(stack.back()));
    stack.pop_back();
    const TreeNode& node = *box.node;
    box.ends = node.is_leaf() || box.depth == max_depth;
    box.answer = fmt::format("{} ({}){}", answer_text(tree, node), evidence_text(tree, node),
                             box.ends && !node.is_leaf() ? " …" : "");
    if (box.ends) box.y = std::exchange(next_y, next_y + line_height);
    for (const bool left : {false, true}) {
      if (box.ends) break;
      stack.push_back({&tree.nodes[left ? node.left : node.right], boxes.size() - 1, box.depth + 1, false,
                       tree.columns[node.column].name + " " + side_text(tree, node, left), ""});
    }
  }
  for (std::size_t i = boxes.size() - 1; i > 0; --i) boxes[boxes[i].parent].y += boxes[i].y / 2;
  return boxes;
}

/// Classes are a golden angle apart; means run from blue to red.
double hue_of(const Tree& tree, const TreeNode& node, std::size_t place) {
  if (!tree.classes.empty()) return std::fmod(210 + 137.5 * static_cast<double>(place), 360);
  return node.values[0] < tree.nodes[0].values[0] ? 210 : 10;
}

/// A bar of the classes' shares, or of how far the mean is from the root's, up to two deviations.
std::string draw_bar(const Tree& tree, const TreeNode& node, double width) {
  std::string bar;
  double x = padding;
  const double spread = 2 * std::sqrt(tree.nodes[0].impurity);
  for (std::size_t i = 0; i < node.values.size(); ++i) {
    const double share = !tree.classes.empty() ? node.values[i] / node.weight
                         : spread > 0          ? std::abs(node.values[0] - tree.nodes[0].values[0]) / spread
                                               : 0;
    const double length = std::min(share, 1.0) * (width - 2 * padding);
    if (length < 0.05) continue;
    bar +=
        fmt::format(R"svg(<rect x="{:.1f}" y="39" width="{:.1f}" height="5" fill="hsl({:.0f},60%,48%)"/>)svg",
                    std::exchange(x, x + length), length, hue_of(tree, node, i));
  }
  return bar;
}

std::string draw_box(const Tree& tree, const Box& box, double x, double width) {
  const std::string fill =
      box.ends ? fmt::format("hsl({:.0f},70%,93%)", hue_of(tree, *box.node, box.node->majority())) : "white";
  return fmt::format(
      R"svg(<g transform="translate({:.1f} {:.1f})"><title>{}: {}</title>)svg"
      R"svg(<rect width="{:.1f}" height="{}" rx="6" fill="{}" stroke="#99a"/>)svg"
      R"svg(<text x="{}" y="17" font-weight="bold">{}</text><text x="{}" y="33">{}</text>{}</g>)svg"
      "\n",
      x, box.y, escape_markup(box.condition), escape_markup(box.answer), width, box_height, fill, padding,
      escape_markup(shortened(box.condition)), padding, escape_markup(shortened(box.answer)),
      draw_bar(tree, *box.node, width));
}

}  // namespace

std::string tree_svg(const Tree& tree, std::size_t max_depth) {
  const std::vector<Box> boxes = lay_out(tree, max_depth);
  std::vector<double> widths(std::ranges::max(boxes, {}, &Box::depth).depth + 1), lefts{margin};
  for (const Box& box : boxes) {
    const std::size_t longest =
        std::min(most_letters, std::max(count_characters(box.condition), count_characters(box.answer)));
    widths[box.depth] =
        std::max(widths[box.depth], letter_width * static_cast<double>(longest) + 2 * padding);
  }
  for (const double width : widths) lefts.push_back(lefts.back() + width + column_gap);

  std::string svg = fmt::format(
      R"svg(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )svg"
      R"svg(font-family="monospace" font-size="12" fill="#223"><rect width="100%" height="100%" fill="white"/>)svg"
      "\n",
      lefts.back() - column_gap + margin, boxes.back().y + box_height + margin);
  for (const Box& box : std::span(boxes).subspan(1)) {
    const double from = boxes[box.parent].y + box_height / 2, to = box.y + box_height / 2,
                 right = lefts[box.depth];
    svg += fmt::format(R"svg(<path d="M{0:.1f} {1:.1f}C{2:.1f} {1:.1f} {2:.1f} {3:.1f} {4:.1f} {3:.1f}" )svg"
                       R"svg(fill="none" stroke="#bbc" stroke-width="{5:.1f}"/>)svg"
                       "\n",
                       right - column_gap, from, right - column_gap / 2, to, right,
                       1 + 11 * box.node->weight / tree.nodes[0].weight);
  }
  for (const Box& box : boxes) svg += draw_box(tree, box, lefts[box.depth], widths[box.depth]);
  return svg + "</svg>\n";
}

}  // namespace lanewise
