// How a command declares its options. CLI11 is slow to compile, so only arguments.cpp sees it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace lanewise::cli {

constexpr const char* program_summary =
    "Maps, clusters and explains tables, aligns sequences, and runs interaction nets, butterfly layers and "
    "physics, near the limit of the hardware.";

struct Option {
  /// Without a dash it is positional, and with "..." at its end there may be any number.
  std::string names;
  /// What --help shows for the value; empty for a flag.
  std::string value_name;
  std::string help;
  /// Called for each use. It throws InputError for a value that it cannot take.
  std::function<void(const std::string&)> take;
  /// An earlier option, without which this one means nothing.
  std::string needs = {};

  bool is_positional() const { return !names.starts_with('-'); }
};

struct Command {
  /// Two words put it in a family, as in "tree fit".
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  std::function<void()> run;

  void flag(std::string names, bool& target, std::string help);
  void text(std::string names, std::string value_name, std::string& target, std::string help);
  /// Comma-separated, and may be given again.
  void list(std::string names, std::vector<std::string>& target, std::string help);
  void number(const std::string& names, double least, double& target, std::string help);
  void count(const std::string& names, std::size_t least, std::size_t most,
             std::function<void(std::size_t)> take, std::string help);
  void count_or_auto(const std::string& names, std::optional<std::size_t>& target, std::string help);
  /// `take` gets the place of the chosen word.
  void choice(const std::string& names, const std::vector<std::string>& words,
              std::function<void(std::size_t)> take, std::string help);
  /// Those of a shared set that would do nothing here.
  void leave_out(const std::vector<std::string>& names);
};

/// Takes the options, and returns the chosen command; none if help or the version was printed instead.
const Command* parse_arguments(const std::vector<Command>& commands, int argc, char** argv);

std::vector<Command> all_commands();

Command align_command();
Command butterfly_apply_command();
Command butterfly_fit_command();
Command butterfly_plan_command();
Command compare_command();
Command completions_command();
Command devices_command();
Command graph_cluster_command();
Command graph_coarsen_command();
Command graph_embed_command();
Command inspect_command();
Command kmeans_command();
Command manual_command();
Command map_command();
Command net_check_command();
Command net_draw_command();
Command net_repl_command();
Command net_run_command();
Command npb_command();
Command probe_command();
Command sim_command();
Command tree_fit_command();
Command tree_predict_command();
Command tree_show_command();
Command tsne_command();

}  // namespace lanewise::cli
