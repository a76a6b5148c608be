#include "nets/language/parser.hpp"

#include <fmt/core.h>

#include "nets/language/term_parser.hpp"

namespace lanewise::nets {
namespace {

class StatementParser {
 public:
  explicit StatementParser(Lexer& lexer) : lexer_(lexer) {}

  Statement parse() {
    made_.at = made_.body.at = lexer_.peek().text;
    if (!take_command()) take_rule_or_net();
    // A file's last statement may do without.
    if (lexer_.peek().type != Token::Type::end || lexer_.mode == Lexer::Mode::typed) {
      if (!lexer_.peek().is(";")) lexer_.refuse_next(made_.body.links.empty() ? "';'" : "',' or ';'");
    }
    return std::move(made_);
  }

 private:
  TermId term() { return parse_term(lexer_, made_.terms); }
  bool at_end() const { return lexer_.peek().is(";") || lexer_.peek().type == Token::Type::end; }

  bool take_command() {
    const Token second = lexer_.peek_second();
    const auto chose = [&](std::string_view keyword, Action action) {
      if (!lexer_.take_if(keyword)) return false;
      made_.action = action;
      return true;
    };
    if (lexer_.peek().is_name() && (second.is_name() || second.is(";") || second.type == Token::Type::end)) {
      made_.action = Action::print;
      take_names();
    } else if (chose("prnat", Action::print_natural)) {
      take_names();
    } else if (chose("free", Action::free)) {
      if (!chose("ifce", Action::free_all) && !chose("interface", Action::free_all)) take_names();
    } else if (chose("use", Action::use)) {
      if (lexer_.peek().type != Token::Type::string) lexer_.refuse_next("a file's path in double quotes");
      const std::string_view quoted = lexer_.take().text;
      made_.names = {quoted.substr(1, quoted.size() - 2)};
    } else if (chose("const", Action::constant)) {
      if (lexer_.peek().type != Token::Type::word || lexer_.peek().is_name())
        lexer_.refuse_next("a name with a capital first letter");
      made_.names = {lexer_.take().text};
      lexer_.expect("=", "after the constant's name");
      made_.constant = lexer_.take_if("-") ? -parse_number(lexer_, true) : parse_number(lexer_, false);
    } else {
      return chose("ifce", Action::interface) || chose("interface", Action::interface) ||
             chose("memstat", Action::count_nodes) || chose("exit", Action::exit);
    }
    return true;
  }

  void take_names() {
    if (!lexer_.peek().is_name()) lexer_.refuse_next("a name");
    while (lexer_.peek().is_name()) made_.names.push_back(lexer_.take().text);
  }

  void take_rule_or_net() {
    const Token& first = lexer_.peek();
    if (first.is("let") || first.is("{") || first.is("<<")) return take_body(made_.body);
    const TermId left = term();
    if (!lexer_.take_if("><")) return take_body(made_.body, left);
    made_.action = Action::rule;
    made_.pattern = {left, term()};
    if (!lexer_.peek().is("|")) lexer_.expect("=>", "or a guard after a rule's two agents");
    if (!at_end()) take_arm(made_.body, 0);
  }

  void take_arm(Arm& arm, std::size_t depth) {
    arm.at = lexer_.peek().text;
    if (depth > max_nesting)
      lexer_.sources.refuse(arm.at,
                            fmt::format("guards nest more than {} deep; split the rule", max_nesting));
    const auto take_choice = [&](std::optional<TermId> guard) {
      arm.choices.emplace_back().guard = guard;
      take_arm(arm.choices.back(), depth + 1);
    };
    if (lexer_.peek().is("|")) {
      for (std::optional<TermId> guard = 0; guard; take_choice(guard)) {
        lexer_.expect("|", "and a last arm, as in '| _ => ...'");
        guard = lexer_.take_if("_") ? std::nullopt : std::optional(term());
        lexer_.expect("=>", "after the guard");
      }
    } else if (lexer_.peek().is("if")) {
      while (lexer_.take_if("if")) {
        const TermId guard = term();
        lexer_.expect("then", "after the condition");
        take_choice(guard);
        lexer_.expect("else", "to go with 'if'");
      }
      take_choice(std::nullopt);
    } else {
      take_body(arm);
    }
  }

  void take_body(Arm& arm, std::optional<TermId> first = {}) {
    const bool is_let = !first && lexer_.take_if("let"),
               has_braces = !first && !is_let && lexer_.take_if("{");
    if (is_let || has_braces) {
      do {
        take_binding(arm);
      } while (lexer_.take_if(";") ? !lexer_.peek().is(is_let ? "in" : "}") : lexer_.peek().is_name());
      lexer_.expect(is_let ? "in" : "}", "after the bindings");
    }
    do {
      arm.links.push_back(link(std::exchange(first, std::nullopt)));
    } while (lexer_.take_if(","));
    if (is_let) lexer_.expect("end", "to go with 'let'");
    if (is_let || has_braces || !lexer_.take_if("where")) return;
    while (lexer_.peek().is_name()) take_binding(arm);
  }

  void take_binding(Arm& arm) {
    if (!lexer_.peek().is_name()) lexer_.refuse_next("a name to bind");
    const TermId name = made_.terms.add({Form::integer_name, lexer_.take().text});
    lexer_.expect("=", "after the name");
    arm.bindings.push_back({name, term()});
  }

  Link link(std::optional<TermId> first) {
    std::vector<TermId> ports;
    if (first || !lexer_.peek().is("<<")) {
      ports = {first ? *first : term()};
      if (lexer_.take_if("~")) return {ports[0], term()};
      const Token after = lexer_.peek();
      while (lexer_.take_if(",")) ports.push_back(term());
      if (ports.size() > 1 && !lexer_.peek().is("<<") && lexer_.peek().type != Token::Type::end)
        lexer_.sources.refuse(after.text, "expected '~' here, or '<<' after the list of terms");
    }
    if (!lexer_.take_if("<<")) lexer_.refuse_next("'~'");
    return call(std::move(ports));
  }

  /// `a,b << F(c,d,e)` is `F(a,b,c,d)~e`.
  Link call(std::vector<TermId> ports) {
    Terms& terms = made_.terms;
    const TermId written = term();
    const Term agent = terms[written];
    std::vector<TermId> arguments(terms.children(written).begin(), terms.children(written).end());
    if (agent.form != Form::agent || arguments.empty())
      lexer_.sources.refuse(agent.text, "expected an agent with arguments after <<, as in F(x)");
    if (ports.size() == 1 && arguments.size() == 2) {
      if (agent.text == "Append") std::swap(arguments[0], arguments[1]);
      if (agent.text == "Merger") arguments = {terms.add({Form::tuple, agent.text}, arguments)};
    }
    ports.insert(ports.end(), arguments.begin(), arguments.end() - 1);
    return {terms.add(agent, ports), arguments.back()};
  }

  Lexer& lexer_;
  Statement made_;
};

}  // namespace

std::optional<Statement> parse_statement(Lexer& lexer) {
  while (lexer.take_if(";")) continue;
  if (lexer.peek().type == Token::Type::end) return std::nullopt;
  return StatementParser(lexer).parse();
}

}  // namespace lanewise::nets
