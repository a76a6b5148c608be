#include "nets/language/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/encoding.hpp"
#include "nets/language/checker.hpp"
#include "nets/language/parser.hpp"

namespace lanewise::nets {

constexpr std::size_t max_program_bytes = std::size_t{256} << 20, max_use_depth = 100;

std::string Reader::file_text(const std::string& path) const {
  return std::string(as_utf8(open_source(path, executor_), encoding_, executor_).bytes);
}

Statements Reader::read_file(const std::string& path) {
  return read_text(path == "-" ? "standard input" : path, file_text(path), Lexer::Mode::file);
}

Statements Reader::read_text(const std::string& name, std::string text, Lexer::Mode mode) {
  Vocabulary before = vocabulary_;
  files_in_use_.clear();
  try {
    Statements statements;
    append(name, std::move(text), mode, statements);
    if (mode == Lexer::Mode::file) note_unknown_constants();
    return statements;
  } catch (...) {
    vocabulary_ = std::move(before);
    throw;
  }
}

void Reader::append(const std::string& name, std::string text, Lexer::Mode mode, Statements& statements) {
  if (text.size() > max_program_bytes) {
    throw InputError(fmt::format("{}: the text has more than {} MiB; let rules make the data", name,
                                 max_program_bytes >> 20));
  }
  Lexer lexer(sources_, sources_.add(name, std::move(text), mode == Lexer::Mode::built_in), mode);
  while (statements.empty() || statements.back()->action != Action::exit) {
    executor_.check_cancelled();
    std::optional<Statement> statement = parse_statement(lexer);
    if (!statement) return;
    Findings findings = check_statement(*statement, vocabulary_, sources_);
    for (std::string& warning : findings.warnings) executor_.note(std::move(warning));
    for (auto& [agent, rules] : findings.built_ins)
      append("the built-in rules of " + agent, std::move(rules), Lexer::Mode::built_in,
             vocabulary_.built_in_rules);
    if (statement->action == Action::constant) {
      define_constant(*statement);
    } else if (statement->action == Action::use) {
      use_file(*statement, std::filesystem::path(name).parent_path(), statements);
    } else {
      statements.push_back(std::make_shared<const Statement>(std::move(*statement)));
    }
  }
}

void Reader::define_constant(const Statement& statement) {
  const std::string_view name = statement.names[0];
  const std::int64_t kept = vocabulary_.constants.emplace(name, statement.constant).first->second;
  // To overrule the program's own is what a constant from outside is for.
  if (!vocabulary_.defined_in_text.insert(name).second && kept != statement.constant)
    executor_.note(fmt::format("{}: {} stays {}.", sources_.locate(statement.at), name, kept));
}

void Reader::note_unknown_constants() {
  for (const auto& [name, value] : vocabulary_.constants) {
    if (!vocabulary_.defined_in_text.contains(name) && !vocabulary_.used_in_text.contains(name))
      executor_.note(fmt::format("The program has no constant {}, so setting it changes nothing.", name));
  }
}

void Reader::use_file(const Statement& use, const std::filesystem::path& folder, Statements& statements) {
  std::error_code ignored;
  // Inpla looks in the working folder.
  std::filesystem::path path = use.names[0];
  if (!std::filesystem::exists(path, ignored)) path = folder / path;
  if (!std::filesystem::is_regular_file(path, ignored))
    return executor_.note(sources_.describe(use.names[0], "there is no such file, so it is skipped"));
  const std::filesystem::path own = std::filesystem::canonical(path, ignored);
  if (std::ranges::count(files_in_use_, own) > 0)
    sources_.refuse(use.names[0], "this file uses itself; remove one of the uses");
  if (files_in_use_.size() == max_use_depth)
    sources_.refuse(use.names[0],
                    fmt::format("files use each other more than {} deep; join some", max_use_depth));
  files_in_use_.push_back(own);
  append(path.string(), file_text(path.string()), Lexer::Mode::file, statements);
  files_in_use_.pop_back();
}

}  // namespace lanewise::nets
