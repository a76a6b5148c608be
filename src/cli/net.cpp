#include "cli/net.hpp"

#include <fmt/core.h>

#include <cmath>

#include "io/cells.hpp"

namespace lanewise::cli {
namespace {

/// Such as 512M, 1.5 GB or 2GiB; every unit is a power of 1024.
std::size_t parse_memory(const std::string& given) {
  const std::string lowered = lower_case(given);
  std::string_view text = lowered;
  if (!take_suffix(text, "ib")) take_suffix(text, "b");
  const std::size_t power = text.empty() ? 0 : std::string_view("kmgt").find(text.back()) + 1;
  text.remove_suffix(power > 0 ? 1 : 0);
  const double bytes = parse_whole<double>(trim_spaces(text)).value_or(0) * std::pow(1024.0, power);
  if (!(bytes >= 1 << 20 && bytes < 1e18))
    throw InputError(fmt::format("--max-memory takes a size from 1M, such as 500M or 4G, not '{}'", given));
  return static_cast<std::size_t>(bytes);
}

}  // namespace

void NetInput::declare_program(Command& command) {
  command.text("PROGRAM", "FILE", path, "Rules, nets and commands in the language of Inpla; - reads stdin");
}

void NetInput::declare_rest(Command& command) {
  command.options.push_back(
      {"-d,--define", "NAME=N", "A constant, which wins over the program's own; may be given again",
       [this](const std::string& given) {
         const std::size_t equals = given.find('=');
         const auto value =
             parse_whole<std::int64_t>(trim_spaces(std::string_view(given).substr(equals + 1)));
         if (equals == std::string::npos || !value)
           throw InputError(fmt::format("-d takes a name and a whole number, as in N=5, not '{}'", given));
         options.constants[std::string(trim_spaces(std::string_view(given).substr(0, equals)))] = *value;
       }});
  command.options.push_back({"--max-memory", "SIZE",
                             "End a net that needs more, such as 500M (default: half of what is usable)",
                             [this](const std::string& given) { options.max_memory = parse_memory(given); }});
  command.count(
      "--max-interactions", 0, INT64_MAX, [this](std::size_t n) { options.max_interactions = n; },
      "End a program that takes more");
  command.count(
      "--list-items", 1, SIZE_MAX, [this](std::size_t n) { options.list_items = n; },
      "How many items of a list are printed (default 31)");
  command.text("--encoding", "NAME", encoding, "Such as windows-1252 or UTF-16 (default UTF-8)");
}

nets::Statements NetInput::read(nets::Session& session, Run& run) const {
  nets::Statements statements =
      run.executor().timed("read", [&] { return session.reader().read_file(path); });
  run.print_notes(session.executor().report());
  return statements;
}

}  // namespace lanewise::cli
