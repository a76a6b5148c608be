// What is written from the commands' own options: shell completions and the man page.
#pragma once

#include "cli/arguments.hpp"

namespace lanewise::cli {

std::string bash_completions(const std::vector<Command>& commands);
std::string zsh_completions(const std::vector<Command>& commands);
std::string fish_completions(const std::vector<Command>& commands);
std::string man_page(const std::vector<Command>& commands);

}  // namespace lanewise::cli
