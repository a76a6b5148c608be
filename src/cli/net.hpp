// What the `net` commands share.
#pragma once

#include "cli/run.hpp"
#include "figure/drawing.hpp"
#include "nets/session.hpp"

namespace lanewise::cli {

struct NetInput {
  CommonOptions common;
  NetOptions options;
  std::string path, encoding = "UTF-8";

  void declare_program(Command& command);
  /// Constants and limits.
  void declare_rest(Command& command);

  /// Prints the warnings.
  nets::Statements read(nets::Session& session, Run& run) const;
};

/// Counts, and a plot made of characters.
std::string statistics_text(const NetStatistics& statistics, std::uint64_t interactions);
figure::Drawing statistics_plot(const NetStatistics& statistics, std::uint64_t interactions);

}  // namespace lanewise::cli
