#include <fmt/format.h>

#include <algorithm>

#include "cli/manual.hpp"
#include "cli/run.hpp"

namespace lanewise::cli {
namespace {

/// The empty character in front keeps a leading dot or quote from being a request.
std::string roff(const std::string& text) {
  std::string escaped = "\\&";
  for (const char c : text)
    escaped += c == '\\'   ? "\\e"
               : c == '-'  ? "\\-"
               : c == '`'  ? "\\(ga"
               : c == '\'' ? "\\(aq"
                           : std::string(1, c);
  return escaped;
}

std::string entry_of(const Option& option) {
  const std::string value =
      option.is_positional() || option.value_name.empty() ? "" : " " + option.value_name;
  return fmt::format(".TP\n\\fB{}\\fR{}\n{}\n", roff(option.names), roff(value), roff(option.help));
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  CommonOptions unused;
  Command common;
  unused.declare(common);
  std::string text = fmt::format(R"(.TH LANEWISE 1 "" "lanewise {}"
.SH NAME
lanewise \- map, cluster and explain a table
.SH SYNOPSIS
.B lanewise
.I command
.RI [ options ]
.SH DESCRIPTION
{}
.SH "COMMON OPTIONS"
)",
                                 LANEWISE_VERSION, roff(program_summary));
  for (const Option& option : common.options) text += entry_of(option);
  text += ".SH COMMANDS\n";
  for (const Command& command : commands) {
    text += fmt::format(".SS {}\n{}.\n.PP\n.EX\n{}\n.EE\n", roff(command.name), roff(command.summary),
                        roff(command.example));
    for (const Option& option : command.options) {
      if (std::ranges::count(common.options, option.help, &Option::help) == 0) text += entry_of(option);
    }
  }
  return text + R"(.SH "EXIT STATUS"
0 when done, 2 for bad usage or input, 130 when interrupted, 141 when the pipe that took the results
was closed, and 1 for any other failure.
.SH FILES
Compiled GPU kernels are kept in
.I lanewise/kernels
under $XDG_CACHE_HOME or \(ti/.cache.
)";
}

}  // namespace lanewise::cli
