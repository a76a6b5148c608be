// Interaction nets, written in the language of Inpla.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lanewise/context.hpp"

namespace lanewise {

struct NetOptions {
  /// What messages call the text. `use` looks for files in the working folder, and then beside this path.
  std::string name = "the program";
  /// They win over the program's own `const`.
  std::map<std::string, std::int64_t> constants = {};
  /// In bytes; 0 takes half of what the process may use. A net can have 32 GiB at most.
  std::size_t max_memory = 0;
  std::optional<std::uint64_t> max_interactions = {};
  /// How many items of a list are printed.
  std::size_t list_items = 31;
  std::uint64_t seed = 0;
  /// Takes `NetStatistics`, on one CPU thread and several times more slowly.
  bool keep_statistics = false;
  /// If set, it gets each line as it is printed, in place of `NetResult::output`. So an error loses none.
  std::function<void(std::string_view)> print = {};
};

struct NetStatistics {
  /// Wires, and agents with ports, that were in memory together.
  std::uint64_t peak_nodes = 0;
  /// How many it would take if all active pairs fired at once.
  std::uint64_t rounds = 0;
  /// The mean count of active pairs in each span of `rounds_per_span`.
  std::vector<double> parallelism;
  std::uint64_t rounds_per_span = 1;
};

struct NetResult {
  std::string output;
  std::uint64_t interactions = 0;
  std::optional<NetStatistics> statistics;
  Report report;
};

/// Checks the whole program, then runs its statements in order. A fault of the program is an `InputError`.
NetResult run_net(std::string_view source, const NetOptions& options = {}, const Context& context = {});

}  // namespace lanewise
