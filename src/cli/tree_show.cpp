#include <fmt/core.h>

#include "cli/tree.hpp"
#include "gpu/choose.hpp"
#include "io/cells.hpp"

namespace lanewise::cli {
namespace {

struct TreeShow {
  CommonOptions common;
  std::string model_path;
  std::string output;
  std::optional<std::size_t> max_depth;

  void operator()() {
    gpu::require_cpu(common.context, "showing a tree");
    Run run(common);
    OutputFile* file = output.empty() ? nullptr : &run.output(output, {".svg", ".txt"}, {model_path});
    const Tree tree = read_model(model_path, run);
    Json keys = tree_keys(tree);
    if (file == nullptr) {
      keys["text"] = tree_text(tree, max_depth.value_or(SIZE_MAX));
      return run.finish(keys, keys["text"]);
    }
    const bool draws = ending_of(output) == ".svg";
    constexpr std::size_t most_drawn_nodes = 255, drawn_depth = 6;
    if (draws && !max_depth && tree.nodes.size() > most_drawn_nodes) {
      max_depth = drawn_depth;
      run.executor().note(
          fmt::format("Drew the top {} of {} levels; --max-depth draws more.", drawn_depth, tree.depth()));
    }
    file->write((draws ? tree_svg : tree_text)(tree, max_depth.value_or(SIZE_MAX)));
    run.finish(keys, fmt::format("{}\n{}\n", tree_summary(tree), output));
  }
};

}  // namespace

Command tree_show_command() {
  const auto job = std::make_shared<TreeShow>();
  Command command{"tree show",
                  "Print a tree's rules, or draw it",
                  "lanewise tree show examples/garden-tree.json -o tree.svg",
                  {},
                  [job] { (*job)(); }};
  command.text("MODEL", "FILE", job->model_path, "What `tree fit` wrote");
  command.text("-o,--output", "FILE", job->output,
               "A picture as .svg, or the rules as .txt (default: print them)");
  command.count(
      "--max-depth", 0, SIZE_MAX, [job](std::size_t n) { job->max_depth = n; },
      "Levels to show (default: all, but 6 in the picture of a large tree)");
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
