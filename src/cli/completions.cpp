#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "cli/manual.hpp"

namespace lanewise::cli {
namespace {

using Words = std::vector<std::string>;

Words split_at(char mark, const std::string& text) {
  Words parts;
  std::istringstream rest(text);
  for (std::string part; std::getline(rest, part, mark);) parts.push_back(part);
  return parts;
}

/// Without those that stand for any value, as N does.
Words choices_of(const Option& option) {
  if (option.value_name == "DEVICE") return {"auto", "cpu", "cuda", "opencl", "fpga-sim"};
  if (option.value_name.find('|') == std::string::npos) return {};
  Words words = split_at('|', option.value_name);
  std::erase(words, "N");
  return words;
}

/// The words that may follow `lanewise` and each family's name.
std::map<std::string, Words> next_words(const std::vector<Command>& commands) {
  std::map<std::string, Words> next;
  for (const Command& command : commands) {
    const Words words = split_at(' ', command.name);
    if (std::ranges::count(next[""], words[0]) == 0) next[""].push_back(words[0]);
    if (words.size() > 1) next[words[0]].push_back(words[1]);
  }
  return next;
}

/// For bash and zsh: from `typed`, `before` and `word`, it sets `offered`, which stays empty for a file.
std::string shell_cases(const std::vector<Command>& commands) {
  std::string text = "case \"$typed \" in\n";
  for (const auto& [family, words] : next_words(commands))
    text += fmt::format("  '{} ') offered='{} --help' ;;\n", family, fmt::join(words, " "));
  for (const Command& command : commands) {
    text += fmt::format("  '{} '*) case $before in\n", command.name);
    Words all{"--help"};
    for (const Option& option : command.options) {
      if (option.is_positional()) continue;
      const Words names = split_at(',', option.names);
      all.insert(all.end(), names.begin(), names.end());
      if (const Words choices = choices_of(option); !choices.empty())
        text += fmt::format("    {}) offered='{}' ;;\n", fmt::join(names, "|"), fmt::join(choices, " "));
    }
    text += fmt::format("    *) [[ $word != -* ]] || offered='{}' ;;\n  esac ;;\n", fmt::join(all, " "));
  }
  return text + "esac\n";
}

std::string fish_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char c : text) quoted.append(c == '\'' || c == '\\' ? "\\" : "").push_back(c);
  return quoted + '\'';
}

}  // namespace

std::string bash_completions(const std::vector<Command>& commands) {
  return R"sh(_lanewise() {
local typed=${COMP_WORDS[*]:1:COMP_CWORD-1} before=${COMP_WORDS[COMP_CWORD-1]} word=${COMP_WORDS[COMP_CWORD]} offered=
)sh" + shell_cases(commands) +
         R"sh(COMPREPLY=($(compgen -W "$offered" -- "$word"))
}
complete -o default -F _lanewise lanewise
)sh";
}

std::string zsh_completions(const std::vector<Command>& commands) {
  return R"sh(#compdef lanewise
local typed="${words[2,CURRENT-1]}" before=$words[CURRENT-1] word=$words[CURRENT] offered=
)sh" + shell_cases(commands) +
         "if [[ -n $offered ]]; then compadd -- ${=offered}; else _files; fi\n";
}

std::string fish_completions(const std::vector<Command>& commands) {
  std::string text = R"sh(function __lanewise_typed
  string match --quiet -- $argv[1] (string join ' ' -- (commandline -opc)[2..] '' '')
end
)sh";
  for (const auto& [family, words] : next_words(commands)) {
    text += fmt::format("complete -c lanewise -f -n '__lanewise_typed \"{}{} \"' -a '{}'\n", family,
                        family.empty() ? "" : " ", fmt::join(words, " "));
  }
  for (const Command& command : commands) {
    for (const Option& option : command.options) {
      if (option.is_positional()) continue;
      text += fmt::format("complete -c lanewise -n '__lanewise_typed \"{} *\"'", command.name);
      for (const std::string& name : split_at(',', option.names))
        text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      if (const Words choices = choices_of(option); !choices.empty())
        text += fmt::format(" -x -a '{}'", fmt::join(choices, " "));
      else if (!option.value_name.empty())
        text += " -r";
      text += fmt::format(" -d {}\n", fish_quoted(option.help));
    }
  }
  return text;
}

}  // namespace lanewise::cli
