#include "cli/tree.hpp"

#include <fmt/format.h>

#include "base/indices.hpp"
#include "io/cells.hpp"
#include "io/source.hpp"

namespace lanewise::cli {
namespace {

std::size_t leaf_count(const Tree& tree) { return (tree.nodes.size() + 1) / 2; }

}  // namespace

void declare_tree_input(Command& command, TableInput& input, const std::string& label_help) {
  input.declare(command);
  command.leave_out({"--scale", "--log", "--fill"});
  command.choice(
      "--scale", {"auto", "none", "standard"}, [](std::size_t) {},
      "Changes nothing: a tree needs no common unit");
  std::ranges::find(command.options, "--label", &Option::names)->help = label_help;
}

Tree read_model(const std::string& path, Run& run) {
  return run.executor().timed("read", [&] {
    const Source source = open_source(path, run.executor());
    return parse_tree(source.bytes, source.name);
  });
}

Json tree_keys(const Tree& tree) {
  Json importances = Json::array();
  for (const double share : tree.importances())
    importances.push_back({{"column", tree.columns[importances.size()].name}, {"importance", share}});
  return {{"rows", tree.nodes[0].rows},
          {"nodes", tree.nodes.size()},
          {"leaves", leaf_count(tree)},
          {"depth", tree.depth()},
          {"importances", importances}};
}

std::string tree_summary(const Tree& tree) {
  const std::vector<double> shares = tree.importances();
  auto order = all_indices(shares.size());
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t c) { return shares[c]; });
  std::vector<std::string> leading;
  for (const std::size_t c : std::span(order).first(std::min<std::size_t>(order.size(), 3))) {
    if (shares[c] > 0)
      leading.push_back(fmt::format("{} ({:.0f}%)", excerpt(tree.columns[c].name), 100 * shares[c]));
  }
  return fmt::format("A tree for {} from {} rows: {} {}, depth {}{}{}", excerpt(tree.label),
                     tree.nodes[0].rows, leaf_count(tree), leaf_count(tree) == 1 ? "leaf" : "leaves",
                     tree.depth(), leading.empty() ? "" : "; it rests most on ", fmt::join(leading, ", "));
}

}  // namespace lanewise::cli
