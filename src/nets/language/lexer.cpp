#include "nets/language/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/cells.hpp"
#include "io/records.hpp"
#include "io/utf8.hpp"

namespace lanewise::nets {
namespace {

constexpr std::string_view keywords[] = {"int",  "let",  "in",        "end",   "where",   "if",    "then",
                                         "else", "and",  "or",        "not",   "rand",    "const", "use",
                                         "free", "ifce", "interface", "prnat", "memstat", "exit"};
constexpr std::string_view double_symbols[] = {"><", "=>", "<<", "==", "!=", "<=", ">=", "&&", "||"};

bool continues_word(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '\'' || c == '.'; }

/// (*L) and (*R) ask for memory to be used again, which happens unasked.
bool take_reuse_mark(std::string_view& text) {
  std::string_view rest = text;
  const auto take = [&](std::string_view part) {
    take_run(rest, [](char c) { return c == ' '; });
    return take_prefix(rest, part);
  };
  if (!take_prefix(rest, "(") || !(take("*L") || take("*R")) || !take(")")) return false;
  text = rest;
  return true;
}

}  // namespace

Lexer::Lexer(const Sources& all, std::string_view text, Mode given) : sources(all), mode(given), rest_(text) {
  next_ = scan();
  second_ = scan();
}

void Lexer::skip_blanks() {
  for (;;) {
    take_run(rest_, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
    if (rest_.starts_with("//")) {
      take_run(rest_, [](char c) { return !is_line_end(c); });
    } else if (rest_.starts_with("/*")) {
      const std::size_t end = rest_.find("*/", 2);
      if (end == std::string_view::npos && mode == Mode::typed) throw Unfinished();
      if (end == std::string_view::npos) sources.refuse(rest_, "this comment never ends; close it with */");
      rest_.remove_prefix(end + 2);
    } else if (!take_prefix(rest_, "\u00A0") && !take_prefix(rest_, "\uFEFF") && !take_reuse_mark(rest_)) {
      return;
    }
  }
}

Token Lexer::scan() {
  const std::string_view after_last = rest_.substr(0, 0);
  skip_blanks();
  if (rest_.empty()) return {Token::Type::end, after_last};
  const auto cut = [&](Token::Type type, std::size_t length) {
    const Token token{type, rest_.substr(0, length)};
    rest_.remove_prefix(length);
    return token;
  };
  const char first = rest_.front();
  if (is_digit(first)) return {Token::Type::number, take_run(rest_, is_digit)};
  if (is_letter(first) ||
      (mode == Mode::built_in && first == '_' && rest_.size() > 1 && is_letter(rest_[1]))) {
    const std::string_view word = take_run(rest_, continues_word);
    return {std::ranges::count(keywords, word) > 0 ? Token::Type::symbol : Token::Type::word, word};
  }
  if (const std::size_t end = first == '"' ? rest_.find_first_of("\"\r\n", 1) : 0;
      end > 0 && end < rest_.size() && rest_[end] == '"')
    return cut(Token::Type::string, end + 1);
  if (std::ranges::count(double_symbols, rest_.substr(0, 2)) > 0) return cut(Token::Type::symbol, 2);
  // Any other character is a symbol, which the parser will refuse if it comes to it.
  std::size_t length = 1;
  while (length < rest_.size() && continues_character(rest_[length])) ++length;
  return cut(Token::Type::symbol, length);
}

Token Lexer::take() {
  const Token taken = std::exchange(next_, second_);
  if (second_.type != Token::Type::end) second_ = scan();
  return taken;
}

bool Lexer::take_if(std::string_view symbol) {
  if (!next_.is(symbol)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view symbol, std::string_view purpose) {
  if (!take_if(symbol)) refuse_next(fmt::format("'{}' {}", symbol, purpose));
}

void Lexer::refuse_next(std::string_view wanted) const {
  if (next_.type == Token::Type::end && mode == Mode::typed) throw Unfinished();
  const bool is_keyword = next_.type == Token::Type::symbol && is_letter(next_.text[0]);
  sources.refuse(next_.text, next_.type == Token::Type::end
                                 ? fmt::format("expected {}, but the text ends", wanted)
                                 : fmt::format("expected {}, not {}'{}'", wanted,
                                               is_keyword ? "the keyword " : "", excerpt(next_.text)));
}

}  // namespace lanewise::nets
