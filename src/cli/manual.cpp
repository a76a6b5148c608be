#include "cli/manual.hpp"

#include <array>

#include "cli/run.hpp"

namespace lanewise::cli {

Command completions_command() {
  Command command{"completions",
                  "Print what lets a shell complete commands and options",
                  "lanewise completions bash",
                  {},
                  {}};
  const auto shell = std::make_shared<std::size_t>();
  command.choice(
      "SHELL", {"bash", "zsh", "fish"}, [shell](std::size_t i) { *shell = i; }, "bash, zsh or fish");
  command.run = [shell] {
    print_result(std::array{bash_completions, zsh_completions, fish_completions}[*shell](all_commands()));
  };
  return command;
}

Command manual_command() {
  return {"manual", "Print the man page, which `man -l -` shows", "lanewise manual", {}, [] {
            print_result(man_page(all_commands()));
          }};
}

}  // namespace lanewise::cli
