// The tokens of the Inpla language.
#pragma once

#include <string_view>

#include "nets/language/sources.hpp"

namespace lanewise::nets {

/// Thrown where text that is typed line by line ends within a statement.
struct Unfinished {};

struct Token {
  /// A keyword counts as a symbol.
  enum class Type { end, symbol, word, number, string } type = Type::end;
  std::string_view text;

  bool is(std::string_view symbol) const { return type == Type::symbol && text == symbol; }
  bool is_name() const { return type == Type::word && text[0] >= 'a'; }
};

class Lexer {
 public:
  /// Only built-in text has words that start with _, so that its helpers cannot clash with a user's agents.
  enum class Mode { file, typed, built_in };

  Lexer(const Sources& sources, std::string_view text, Mode mode);

  const Token& peek() const { return next_; }
  const Token& peek_second() const { return second_; }
  Token take();
  bool take_if(std::string_view symbol);
  void expect(std::string_view symbol, std::string_view purpose);
  /// Says what should have come in place of the next token.
  [[noreturn]] void refuse_next(std::string_view wanted) const;

  const Sources& sources;
  const Mode mode;

 private:
  void skip_blanks();
  Token scan();

  std::string_view rest_;
  Token next_, second_;
};

}  // namespace lanewise::nets
