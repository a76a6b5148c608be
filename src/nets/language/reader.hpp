// From text to checked statements, with the files that it uses and the built-in rules that it needs.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/executor.hpp"
#include "nets/language/lexer.hpp"
#include "nets/language/vocabulary.hpp"

namespace lanewise::nets {

using Statements = std::vector<std::shared_ptr<const Statement>>;

class Reader {
 public:
  /// Warnings become the executor's notes. Files are in `encoding`.
  Reader(Sources& sources, Vocabulary& vocabulary, std::string encoding, Executor& executor)
      : sources_(sources), vocabulary_(vocabulary), encoding_(std::move(encoding)), executor_(executor) {}

  /// Both stop after an `exit`, and leave the vocabulary as it was if they throw.
  Statements read_file(const std::string& path);
  Statements read_text(const std::string& name, std::string text, Lexer::Mode mode);

 private:
  void append(const std::string& name, std::string text, Lexer::Mode mode, Statements& statements);
  void define_constant(const Statement& statement);
  void note_unknown_constants();
  void use_file(const Statement& use, const std::filesystem::path& folder, Statements& statements);
  std::string file_text(const std::string& path) const;

  Sources& sources_;
  Vocabulary& vocabulary_;
  std::string encoding_;
  Executor& executor_;
  std::vector<std::filesystem::path> files_in_use_;
};

}  // namespace lanewise::nets
