#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "base/words.hpp"
#include "cli/net.hpp"

namespace lanewise::cli {
namespace {

struct NetRepl : NetInput {
  const bool is_terminal = isatty(STDIN_FILENO) != 0;
  std::size_t entries = 0, faults = 0;

  /// False after an `exit`.
  bool attempt(const std::string& text, nets::Lexer::Mode mode, nets::Session& session, Run& run) {
    const std::uint64_t before = session.referee().interactions();
    session.referee().renew_allowance();
    bool goes_on = true;
    try {
      const nets::Statements statements =
          session.reader().read_text(fmt::format("entry {}", entries + 1), text, mode);
      run.print_notes(session.executor().report());
      goes_on = session.run(statements);
    } catch (const Error& error) {
      if (!is_terminal && interrupted()) throw;
      fmt::print(stderr, "error: {}\n", error.what());
      if (dynamic_cast<const nets::HeapFull*>(&error) != nullptr)
        fmt::print(stderr, "All names have been freed.\n");
      ++faults;
    }
    ++entries;
    run.print_notes(session.executor().report());
    const std::uint64_t done = session.referee().interactions() - before;
    if (is_terminal && done > 0 && !common.quiet) fmt::print(stderr, "({})\n", counted(done, "interaction"));
    return goes_on;
  }

  void operator()() {
    if (common.json)
      throw InputError("`net repl` prints as it goes; for JSON, use `lanewise net run - --json`");
    Run run(common);
    options.seed = common.seed;
    options.print = [](std::string_view line) { print_result(std::string(line)); };
    nets::Session session(options, run.context(), encoding);
    if (is_terminal && !common.quiet)
      fmt::print(stderr, "End each statement with ;. Ctrl-C stops a net, and exit; or Ctrl-D leaves.\n");
    std::string text;
    for (std::string line;;) {
      if (is_terminal) fmt::print(stderr, "{}", text.empty() ? ">>> " : "... ");
      const bool has_line = static_cast<bool>(std::getline(std::cin, line));
      if (!has_line && interrupted()) {
        if (!is_terminal) throw Cancelled();
        std::cin.clear();
        std::clearerr(stdin);
        text.clear();
        fmt::print(stderr, "\n");
      } else
        try {
          text += line + "\n";
          line.clear();
          if (!attempt(text, has_line ? nets::Lexer::Mode::typed : nets::Lexer::Mode::file, session, run) ||
              !has_line)
            break;
          text.clear();
        } catch (const nets::Unfinished&) {
          continue;
        }
      if (is_terminal) interrupted() = false;
    }
    if (!is_terminal && faults > 0) throw InputError(fmt::format("{} of the entries failed", faults));
  }
};

}  // namespace

Command net_repl_command() {
  const auto job = std::make_shared<NetRepl>();
  Command command{
      "net repl", "Type rules and nets, and see each result at once", "lanewise net repl", {}, [job] {
        (*job)();
      }};
  job->declare_rest(command);
  job->common.declare(command);
  command.leave_out({"--profile", "--trace"});
  return command;
}

}  // namespace lanewise::cli
