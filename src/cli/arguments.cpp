#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "io/cells.hpp"
#include "lanewise/context.hpp"

namespace lanewise::cli {
namespace {

[[noreturn]] void refuse(const std::string& names, const std::string& value, const std::string& wanted) {
  throw InputError(fmt::format("{} takes {}, not '{}'", names, wanted, value));
}

/// Python and the model files spell with underscores what the options spell with hyphens.
std::string plain_word(std::string word) {
  std::ranges::replace(word, '_', '-');
  return lower_case(word);
}

CLI::App* add_parser(CLI::App& app, const Command& command) {
  const std::size_t blank = command.name.find(' ');
  if (blank == std::string::npos) return app.add_subcommand(command.name, command.summary);
  const std::string family = command.name.substr(0, blank), member = command.name.substr(blank + 1);
  const auto known = app.get_subcommands([&](CLI::App* parser) { return parser->get_name() == family; });
  CLI::App* parent = known.empty() ? app.add_subcommand(family, command.summary + ": " + member) : known[0];
  if (!known.empty()) parent->description(fmt::format("{}, {}", parent->get_description(), member));
  return parent->add_subcommand(member, command.summary);
}

const CLI::App* add_command(CLI::App& app, const Command& command) {
  CLI::App* parser = add_parser(app, command);
  for (const Option& option : command.options) {
    if (option.value_name.empty()) {
      parser->add_flag_callback(
          option.names, [&option] { option.take(""); }, option.help);
      continue;
    }
    if (option.names.ends_with("...")) {
      parser->add_option(option.names.substr(0, option.names.size() - 3), option.help)
          ->type_name(option.value_name)
          ->expected(0, -1)
          ->allow_extra_args()
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
          ->each(option.take);
      continue;
    }
    CLI::Option* added =
        parser->add_option(option.names, option.help)->type_name(option.value_name)->each(option.take);
    option.is_positional() ? added->required() : added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (!option.needs.empty()) added->needs(option.needs);
  }
  return parser;
}

}  // namespace

void Command::flag(std::string names, bool& target, std::string help) {
  options.push_back(
      {std::move(names), "", std::move(help), [&target](const std::string&) { target = true; }});
}

void Command::text(std::string names, std::string value_name, std::string& target, std::string help) {
  options.push_back({std::move(names), std::move(value_name), std::move(help),
                     [&target](const std::string& value) { target = value; }});
}

void Command::list(std::string names, std::vector<std::string>& target, std::string help) {
  options.push_back({std::move(names), "A,B", std::move(help),
                     [&target](const std::string& value) { target.push_back(value); }});
}

void Command::number(const std::string& names, double least, double& target, std::string help) {
  options.push_back({names, "NUMBER", std::move(help), [=, &target](const std::string& value) {
                       target = parse_whole<double>(value).value_or(NAN);
                       if (!std::isfinite(target) || target < least)
                         refuse(names, value, fmt::format("a number from {}", least));
                     }});
}

void Command::count(const std::string& names, std::size_t least, std::size_t most,
                    std::function<void(std::size_t)> take, std::string help) {
  options.push_back({names, "N", std::move(help), [=, take = std::move(take)](const std::string& value) {
                       const auto parsed = parse_whole<std::size_t>(value);
                       if (!parsed || *parsed < least || *parsed > most) {
                         refuse(names, value,
                                fmt::format("a whole number from {}{}", least,
                                            most == SIZE_MAX ? "" : fmt::format(" to {}", most)));
                       }
                       take(*parsed);
                     }});
}

void Command::count_or_auto(const std::string& names, std::optional<std::size_t>& target, std::string help) {
  options.push_back({names, "auto|N", std::move(help), [=, &target](const std::string& value) {
                       target = parse_whole<std::size_t>(value);
                       if (value != "auto" && target.value_or(0) == 0)
                         refuse(names, value, "'auto' or a whole number from 1");
                     }});
}

void Command::choice(const std::string& names, const std::vector<std::string>& words,
                     std::function<void(std::size_t)> take, std::string help) {
  const std::string listed = fmt::format("{}", fmt::join(words, "|"));
  options.push_back({names, listed, std::move(help), [=, take = std::move(take)](const std::string& value) {
                       const auto found = std::ranges::find(words, plain_word(value), plain_word);
                       if (found == words.end()) refuse(names, value, listed);
                       take(found - words.begin());
                     }});
}

void Command::leave_out(const std::vector<std::string>& names) {
  std::erase_if(options, [&](const Option& option) { return std::ranges::count(names, option.names) > 0; });
}

const Command* parse_arguments(const std::vector<Command>& commands, int argc, char** argv) {
  CLI::App app(program_summary, "lanewise");
  app.set_version_flag("--version", "lanewise " LANEWISE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(32);
  std::vector<const CLI::App*> parsers(commands.size());
  for (std::size_t i = 0; i < commands.size(); ++i) parsers[i] = add_command(app, commands[i]);
  const auto chosen = [&]() -> const Command* {
    const auto found =
        std::find_if(parsers.begin(), parsers.end(), [](const CLI::App* p) { return p->parsed(); });
    return found == parsers.end() ? nullptr : &commands[found - parsers.begin()];
  };
  // The first word given, if it names a command or a family.
  const auto family = [&] {
    return app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
  };
  const auto example = [&] {
    const auto first = std::find_if(commands.begin(), commands.end(),
                                    [&](const Command& c) { return c.name.starts_with(family()); });
    return (chosen() != nullptr ? *chosen() : *first).example;
  };
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    fmt::print("Example: {}\n\n{}", example(), app.help());
    return nullptr;
  } catch (const CLI::CallForVersion& version) {
    fmt::print("{}\n", version.what());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    std::vector<std::string> spare = app.remaining(true);
    std::erase(spare, "--");
    if (!spare.empty() && (chosen() == nullptr || spare[0] == argv[1])) {
      const std::string within = chosen() == nullptr ? family() : "";
      throw InputError(fmt::format("{}; name one first, as in `{}`; `lanewise {}--help` lists them",
                                   spare[0].starts_with('-')
                                       ? "options follow a command"
                                       : fmt::format("'{}{}' is no command", within, spare[0]),
                                   example(), within));
    }
    const bool is_spare = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && !spare.empty();
    throw InputError(fmt::format("{}; see `lanewise {}--help`",
                                 is_spare ? fmt::format("'{}' was not expected", spare[0]) : error.what(),
                                 chosen() != nullptr ? chosen()->name + " " : family()));
  }
  if (chosen() == nullptr)
    throw InputError(
        fmt::format("name a command, as in `{}`; `lanewise {}--help` lists them", example(), family()));
  return chosen();
}

}  // namespace lanewise::cli
