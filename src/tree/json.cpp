// The stored form of a tree. docs/trees.md describes it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/words.hpp"
#include "io/cells.hpp"
#include "io/json_text.hpp"
#include "lanewise/tree.hpp"

namespace lanewise {
namespace {

using nlohmann::json;

constexpr std::string_view format_name = "lanewise-tree";
constexpr std::size_t format_version = 1;
constexpr std::array<std::string_view, 3> criterion_names{"gini", "entropy", "squared_error"};

std::string dumped(const json& value) { return json_text(value); }

std::string column_json(const TreeColumn& column) {
  return fmt::format(R"({{"name": {}, "has_missing": {}{}}})", dumped(column.name), column.has_missing,
                     column.levels.empty() ? "" : R"(, "levels": )" + dumped(column.levels));
}

std::string node_json(const Tree& tree, const TreeNode& node) {
  std::string split;
  if (!node.is_leaf()) {
    const std::string test = !tree.columns[node.column].levels.empty() ? R"("levels": )" + dumped(node.levels)
                             : std::isinf(node.threshold)              ? R"("threshold": null)"
                                                          : fmt::format(R"("threshold": {})", node.threshold);
    split = fmt::format(R"("column": {}, {}, "missing_left": {}, "left": {}, "right": {}, )", node.column,
                        test, node.missing_left, node.left, node.right);
  }
  return fmt::format(R"({{{}"rows": {}, "weight": {}, "impurity": {}, "values": [{}]}})", split, node.rows,
                     node.weight, node.impurity, fmt::join(node.values, ", "));
}

/// One a line.
std::string listed(const auto& items, const auto& as_json) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "\n    " : ",\n    ") + as_json(item);
  return "[" + text + "\n  ]";
}

class ModelReader {
 public:
  explicit ModelReader(std::string_view source) : source_(source) {}

  Tree read(std::string_view text) {
    if (!text.empty() && text.substr(0, 100).find_first_of("{[") == std::string_view::npos)
      throw InputError(
          fmt::format("{}: not a tree model; name the file that `tree fit` wrote first", source_));
    try {
      const json model = json::parse(text);
      read_heading(model);
      for (const json& column : list(model.at("columns"))) {
        part_ = fmt::format("column {}", tree_.columns.size());
        tree_.columns.push_back({column.at("name"), column.value("levels", std::vector<std::string>()),
                                 column.at("has_missing")});
      }
      for (const json& node : list(model.at("nodes"))) {
        part_ = fmt::format("node {}", tree_.nodes.size());
        tree_.nodes.push_back(read_node(node));
      }
    } catch (const json::exception& error) {
      const std::string_view message = error.what();
      refuse(message.substr(message.find("] ") + 2, 200));
    }
    check_order();
    return std::move(tree_);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}: not a whole tree model ({}{}{}); fit the tree again", source_, part_,
                                 part_.empty() ? "" : ": ", cause));
  }

  const json& list(const json& value) const {
    if (!value.is_array() || value.empty()) refuse("a list is missing or empty");
    return value;
  }

  std::size_t below(const json& value, std::size_t limit, std::string_view name) const {
    if (!value.is_number_unsigned() || value >= limit)
      refuse(fmt::format("'{}' must be a whole number below {}", name, limit));
    return value;
  }

  void read_heading(const json& model) {
    if (!model.is_object() || model.value("format", "") != format_name)
      refuse(fmt::format("its format is not '{}'", format_name));
    const std::size_t version = below(model.at("version"), UINT32_MAX, "version");
    if (version != format_version) {
      throw InputError(unknown_format(fmt::format("{}: the model", source_), version, format_version));
    }
    const std::string criterion = model.at("criterion");
    const auto* found = std::ranges::find(criterion_names, criterion);
    if (found == criterion_names.end())
      refuse(fmt::format("no criterion is called '{}'", excerpt(criterion)));
    tree_.criterion = static_cast<Criterion>(found - criterion_names.begin());
    tree_.label = model.at("label");
    tree_.file_columns = below(model.value("file_columns", json(0U)), UINT32_MAX, "file_columns");
    if (tree_.criterion != Criterion::squared_error) list(model.at("classes")).get_to(tree_.classes);
  }

  TreeNode read_node(const json& fields) const {
    TreeNode node;
    node.rows = below(fields.at("rows"), UINT32_MAX, "rows");
    node.weight = fields.at("weight");
    node.impurity = fields.at("impurity");
    fields.at("values").get_to(node.values);
    if (node.values.size() != std::max<std::size_t>(tree_.classes.size(), 1))
      refuse("it has the wrong number of values");
    if (node.weight <= 0 || node.impurity < 0 ||
        (!tree_.classes.empty() && std::ranges::min(node.values) < 0))
      refuse("a weight or the impurity is too low");
    if (!tree_.classes.empty() &&
        std::abs(std::reduce(node.values.begin(), node.values.end()) / node.weight - 1) > 1e-6)
      refuse("its values do not add up to its weight");
    if (!fields.contains("column")) return node;
    node.column = below(fields.at("column"), tree_.columns.size(), "column");
    node.left = below(fields.at("left"), UINT32_MAX, "left");
    node.right = below(fields.at("right"), UINT32_MAX, "right");
    node.missing_left = fields.at("missing_left");
    if (node.is_leaf()) refuse("the root cannot be its side");
    const std::size_t levels = tree_.columns[node.column].levels.size();
    if (levels == 0) {
      node.threshold = fields.at("threshold").is_null() ? INFINITY : fields.at("threshold").get<double>();
      return node;
    }
    for (const json& level : fields.at("levels")) node.levels.push_back(below(level, levels, "levels"));
    std::ranges::sort(node.levels);
    return node;
  }

  /// This also rules out cycles, shared nodes and strays.
  void check_order() {
    std::vector<std::uint32_t> due{0};
    for (std::size_t i = 0; i < tree_.nodes.size(); ++i) {
      part_ = fmt::format("node {}", i);
      if (due.empty() || due.back() != i) refuse("it is not where the nodes above it say");
      due.pop_back();
      if (!tree_.nodes[i].is_leaf()) due.insert(due.end(), {tree_.nodes[i].right, tree_.nodes[i].left});
    }
    if (!due.empty()) refuse(fmt::format("node {} should follow it", due.back()));
  }

  std::string_view source_;
  std::string part_;
  Tree tree_;
};

}  // namespace

std::string tree_json(const Tree& tree) {
  return fmt::format(R"({{
  "format": "{}",
  "version": {},
  "criterion": "{}",
  "label": {},
  "classes": {},
  "file_columns": {},
  "columns": {},
  "nodes": {}
}}
)",
                     format_name, format_version,
                     criterion_names.at(static_cast<std::size_t>(tree.criterion)), dumped(tree.label),
                     dumped(tree.classes), tree.file_columns, listed(tree.columns, column_json),
                     listed(tree.nodes, [&](const TreeNode& node) { return node_json(tree, node); }));
}

Tree parse_tree(std::string_view text, std::string_view source) { return ModelReader(source).read(text); }

}  // namespace lanewise
