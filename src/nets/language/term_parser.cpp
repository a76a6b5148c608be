#include "nets/language/term_parser.hpp"

#include <algorithm>

#include "io/cells.hpp"

namespace lanewise::nets {
namespace {

struct Infix {
  std::string_view symbol;
  int precedence;
  Operator operation;
};

constexpr int list_precedence = 1, negation_precedence = 4, minus_precedence = 8;
// Inpla's order, which is not C's.
constexpr Infix infixes[] = {
    {":", list_precedence, {}},   {"==", 2, Operator::equal},    {"!=", 2, Operator::unequal},
    {"&&", 3, Operator::both},    {"and", 3, Operator::both},    {"||", 3, Operator::either},
    {"or", 3, Operator::either},  {"<", 5, Operator::less},      {"<=", 5, Operator::at_most},
    {">", 5, Operator::greater},  {">=", 5, Operator::at_least}, {"+", 6, Operator::add},
    {"-", 6, Operator::subtract}, {"*", 7, Operator::multiply},  {"/", 7, Operator::divide},
    {"%", 7, Operator::remainder}};

class TermParser {
 public:
  TermParser(Lexer& lexer, Terms& terms) : lexer_(lexer), terms_(terms) {}

  TermId parse() {
    do {
      while (!take_operand()) continue;
    } while (take_operator());
    return operands_.back();
  }

 private:
  /// An operator that lacks its last operand or, with precedence 0, an open bracket.
  struct Waiting {
    Term term;
    int precedence;
    std::size_t first_operand;
    bool has_tail = false;
  };

  /// False if it only opened something.
  bool take_operand() {
    const Token token = lexer_.peek();
    const auto leaf = [&](Term term) {
      operands_.push_back(terms_.add(term));
      return true;
    };
    const auto wait = [&](Form form, int precedence, Operator operation = {}) {
      waiting_.push_back({{form, token.text, 0, operation}, precedence, operands_.size()});
      return false;
    };
    if (token.type == Token::Type::number)
      return leaf(
          {Form::number, token.text,
           parse_number(lexer_, !waiting_.empty() && waiting_.back().term.operation == Operator::minus)});
    if (token.type == Token::Type::word) {
      lexer_.take();
      if (!lexer_.take_if("(")) return leaf({token.is_name() ? Form::wire : Form::capital, token.text});
      return lexer_.take_if(")") ? leaf({Form::agent, token.text}) : wait(Form::agent, 0);
    }
    if (lexer_.take_if("("))
      return lexer_.take_if(")") ? leaf({Form::tuple, token.text}) : wait(Form::tuple, 0);
    if (lexer_.take_if("["))
      return lexer_.take_if("]") ? leaf({Form::empty_list, token.text}) : wait(Form::list_cell, 0);
    if (lexer_.take_if("-")) return wait(Form::operation, minus_precedence, Operator::minus);
    if (lexer_.take_if("!") || lexer_.take_if("not"))
      return wait(Form::operation, negation_precedence, Operator::negation);
    if (lexer_.take_if("rand")) {
      if (!lexer_.peek().is("(")) lexer_.refuse_next("'(' after rand");
      return wait(Form::operation, minus_precedence, Operator::random);
    }
    if (lexer_.take_if("%")) {
      if (lexer_.peek().type != Token::Type::word) lexer_.refuse_next("an agent's name after %");
      return leaf({Form::function, lexer_.take().text});
    }
    if (!lexer_.take_if("int")) lexer_.refuse_next("a term");
    if (!lexer_.peek().is_name()) lexer_.refuse_next("a name with a small first letter after int");
    return leaf({Form::integer_name, lexer_.take().text});
  }

  /// False at the term's end.
  bool take_operator() {
    for (;;) {
      const Token token = lexer_.peek();
      const auto* infix =
          std::ranges::find_if(infixes, [&](const Infix& known) { return token.is(known.symbol); });
      if (infix != std::end(infixes)) {
        const bool is_list = infix->precedence == list_precedence;
        apply_from(infix->precedence + (is_list ? 1 : 0));
        waiting_.push_back(
            {{is_list ? Form::list_cell : Form::operation, lexer_.take().text, 0, infix->operation},
             infix->precedence,
             operands_.size() - 1});
        return true;
      }
      apply_from(list_precedence);
      if (waiting_.empty()) return false;
      Waiting& bracket = waiting_.back();
      const bool is_list = bracket.term.form == Form::list_cell;
      if (!bracket.has_tail && lexer_.take_if(",")) return true;
      if (is_list && !bracket.has_tail && lexer_.take_if("|")) return bracket.has_tail = true;
      if (!lexer_.take_if(is_list ? "]" : ")")) lexer_.refuse_next(is_list ? "',' or ']'" : "',' or ')'");
      is_list ? close_list() : close_brackets();
    }
  }

  void apply_from(int precedence) {
    while (!waiting_.empty() && waiting_.back().precedence >= precedence) apply_last();
  }

  void apply_last() {
    const std::size_t first = waiting_.back().first_operand;
    const TermId made = terms_.add(waiting_.back().term, std::span(operands_).subspan(first));
    operands_.resize(first);
    operands_.push_back(made);
    waiting_.pop_back();
  }

  void close_brackets() {
    if (waiting_.back().term.form != Form::tuple || operands_.size() > waiting_.back().first_operand + 1)
      return apply_last();
    terms_[operands_.back()].is_bracketed = true;
    waiting_.pop_back();
  }

  void close_list() {
    const Waiting bracket = waiting_.back();
    if (!bracket.has_tail) operands_.push_back(terms_.add({Form::empty_list, bracket.term.text}));
    for (; operands_.size() > bracket.first_operand + 1; operands_.pop_back())
      operands_.end()[-2] = terms_.add(bracket.term, std::span(operands_).last(2));
    waiting_.pop_back();
  }

  Lexer& lexer_;
  Terms& terms_;
  std::vector<TermId> operands_;
  std::vector<Waiting> waiting_;
};

}  // namespace

TermId parse_term(Lexer& lexer, Terms& terms) { return TermParser(lexer, terms).parse(); }

std::int64_t parse_number(Lexer& lexer, bool is_negative) {
  if (lexer.peek().type != Token::Type::number) lexer.refuse_next("a number");
  const std::string_view digits = lexer.take().text;
  const std::optional<std::int64_t> value = parse_whole<std::int64_t>(digits);
  if (!value || *value - (is_negative ? 1 : 0) >= std::int64_t{1} << 62)
    lexer.sources.refuse(digits,
                         "this number is too large; integers have 63 bits, and end at 4611686018427387903");
  return *value;
}

}  // namespace lanewise::nets
