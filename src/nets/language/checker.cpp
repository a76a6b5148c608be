#include "nets/language/checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/words.hpp"
#include "io/cells.hpp"
#include "nets/language/built_ins.hpp"
#include "nets/language/parser.hpp"

namespace lanewise::nets {
namespace {

struct Use {
  std::uint32_t variable;
  bool is_integer;
  /// A pattern's name counts once for the pattern.
  int count;
  std::string_view first;
};
using Scope = std::unordered_map<std::string_view, Use>;

class Checker {
 public:
  Checker(Statement& statement, Vocabulary& vocabulary, const Sources& sources)
      : statement_(statement), terms_(statement.terms), known_(vocabulary), sources_(sources) {}

  Findings check() {
    Scope scope;
    if (is_rule_) check_pattern(scope);
    check_arm(statement_.body, scope);
    return std::move(findings_);
  }

 private:
  template <class... Values>
  [[noreturn]] void refuse(std::string_view at, fmt::format_string<Values...> cause,
                           Values&&... values) const {
    sources_.refuse(at, fmt::format(cause, std::forward<Values>(values)...));
  }

  Kind add_kind(KindInfo kind) {
    if (kind.arity > max_ports)
      refuse(kind.at, "this has {} ports, and the limit is {}; put some into a list", kind.arity, max_ports);
    if (known_.kinds.size() == max_kinds)
      refuse(kind.at, "there are more than {} kinds of agent; let an integer tell some apart", max_kinds);
    if (!kind.name.empty()) known_.kind_named[kind.name] = known_.kinds.size();
    known_.kinds.push_back(std::move(kind));
    return known_.kinds.size() - 1;
  }

  Kind named_kind(std::string_view name, std::size_t arity) {
    const auto found = known_.kind_named.find(std::string(name));
    if (found == known_.kind_named.end()) {
      if (std::string rules = built_in_rules_of(name, arity); !rules.empty())
        findings_.built_ins.emplace_back(name, std::move(rules));
      return add_kind({std::string(name), arity,
                       name == "Merger" && arity == 1 ? KindInfo::Shape::merger : KindInfo::Shape::plain,
                       name});
    }
    const KindInfo& kind = known_.kinds[found->second];
    if (kind.arity != arity) {
      refuse(name, "{} has {} here, but {} {}; make them agree, or rename one", excerpt(name),
             counted(arity, "port"), kind.arity,
             kind.at.empty() ? "as it is built in" : "at " + sources_.locate(kind.at));
    }
    return found->second;
  }

  Kind function_kind(std::string_view name) {
    const std::string own = fmt::format("%{}", name);
    if (const auto found = known_.kind_named.find(own); found != known_.kind_named.end())
      return found->second;
    if (!known_.kind_named.contains(std::string(name)) && !built_in_rules_of(name, 2).empty())
      named_kind(name, 2);
    const auto target = known_.kind_named.find(std::string(name));
    if (target != known_.kind_named.end() && known_.kinds[target->second].arity == 0)
      refuse(name, "% needs an agent with a port for its result");
    if (target == known_.kind_named.end())
      refuse(name, "% needs an agent with ports that is known already; give {} a rule above this",
             excerpt(name));
    findings_.built_ins.emplace_back(own, function_rules(name, known_.kinds[target->second].arity));
    return add_kind({own, 0, KindInfo::Shape::function, name});
  }

  /// Leaves names and operations as they are.
  void settle_form(Term& term) {
    if (term.form == Form::capital) {
      const auto constant = known_.constants.find(term.text);
      term.form = constant == known_.constants.end() ? Form::agent : Form::number;
      if (term.form == Form::number) term.value = constant->second, known_.used_in_text.insert(term.text);
    }
    switch (term.form) {
      case Form::agent:
        term.value = named_kind(term.text, term.child_count);
        break;
      case Form::function:
        term.value = function_kind(term.text);
        break;
      case Form::list_cell:
        term.value = list_cell_kind;
        break;
      case Form::empty_list:
        term.value = empty_list_kind;
        break;
      case Form::tuple:
        if (!known_.tuples.contains(term.child_count)) {
          const Kind kind = add_kind({"", term.child_count, KindInfo::Shape::tuple, term.text});
          known_.tuples[term.child_count] = kind;
        }
        term.value = known_.tuples[term.child_count];
        break;
      default:
        return;
    }
    term.form = Form::agent;
  }

  Use& declare(Term& name, Scope& scope, int count) {
    name.value = std::ssize(statement_.variables);
    statement_.variables.push_back(name.text);
    return scope[name.text] = {static_cast<std::uint32_t>(name.value), name.is_integer(), count, name.text};
  }

  void check_pattern(Scope& scope) {
    if (terms_.size() > max_rule_terms)
      refuse(statement_.at, "this rule has more than {} terms; split it, or put its data into a net",
             max_rule_terms);
    auto& [left, right] = statement_.pattern;
    const auto declare_port = [&](Term& name) {
      if (name.form != Form::wire && name.form != Form::integer_name) {
        refuse(name.text, "a pattern takes only names and int names here; {}",
               name.is_integer() ? "write 'int n', and test n in a guard"
                                 : "match what is inside with a second rule");
      }
      if (scope.contains(name.text))
        refuse(name.text, "'{}' stands twice in the pattern; rename one", excerpt(name.text));
      declare(name, scope, 1);
    };
    for (const TermId side : {left, right}) {
      settle_form(terms_[side]);
      if (terms_[side].form != Form::agent) declare_port(terms_[side]);
      for (const TermId port : terms_.children(side)) declare_port(terms_[port]);
      if (terms_[side].form == Form::agent && terms_[side].value == list_cell_kind &&
          terms_[terms_.children(side)[1]].is_integer())
        known_.has_integer_tails = true;
    }
    if (terms_[left].form != Form::agent) std::swap(left, right);
    if (terms_[left].form != Form::agent)
      refuse(statement_.at,
             "a rule needs an agent on one side; for one with a small first letter and no ports, write f()");
  }

  void check_arm(const Arm& arm, Scope scope) {
    if (arm.guard) check_expression(*arm.guard, scope, 0);
    for (const Arm& choice : arm.choices) check_arm(choice, scope);
    if (!arm.choices.empty()) return;
    for (const auto& [name, value] : arm.bindings) {
      check_expression(value, scope, 0);
      if (const auto old = scope.find(terms_[name].text); old != scope.end() && !old->second.is_integer)
        refuse(terms_[name].text, "'{}' is a wire already; bind another name", excerpt(terms_[name].text));
      declare(terms_[name], scope, 0);
    }
    for (const Link& link : arm.links) {
      for (const TermId side : {link.left, link.right}) check_term(side, scope);
    }
    is_rule_ ? require_two_ends(arm, scope) : retire_names(scope);
  }

  void check_term(TermId root, Scope& scope) {
    for (std::vector<TermId> left{root}; !left.empty();) {
      const TermId id = left.back();
      left.pop_back();
      Term& term = terms_[id];
      const auto named = term.form == Form::wire ? scope.find(term.text) : scope.end();
      if (term.is_integer() || (named != scope.end() && named->second.is_integer)) {
        check_expression(id, scope, 0);
      } else if (term.form == Form::wire) {
        count_use(term,
                  named != scope.end() ? named->second : declare(term, scope, is_live(term.text) ? 1 : 0));
      } else {
        settle_form(term);
        left.insert(left.end(), terms_.children(id).rbegin(), terms_.children(id).rend());
      }
    }
  }

  bool is_live(std::string_view name) const { return !is_rule_ && known_.live_names.contains(name); }

  void count_use(Term& name, Use& use) const {
    name.value = use.variable;
    if (++use.count <= 2) return;
    refuse(name.text, "'{}' is used a third time{}, but a wire has two ends; copy its term with Dup{}",
           excerpt(name.text),
           is_live(name.text) ? ", counting an earlier statement"
           : is_rule_         ? ", counting any pattern"
                              : "",
           is_rule_ ? ", or declare it as int" : ", or free it first");
  }

  void require_two_ends(const Arm& arm, const Scope& scope) const {
    const Use* loose = nullptr;
    for (const auto& [name, use] : scope) {
      if (!use.is_integer && use.count == 1 && (loose == nullptr || use.variable > loose->variable))
        loose = &use;
    }
    if (loose == nullptr) return;
    const bool is_in_pattern =
        std::less()(loose->first.data(), statement_.body.at.data()) || arm.links.empty();
    refuse(is_in_pattern && !arm.links.empty() ? arm.at : loose->first,
           "'{0}' {1}, but a wire has two ends; check its spelling, or drop it with Eraser~{0}",
           excerpt(loose->first), is_in_pattern ? "of the pattern is not used here" : "is used only once");
  }

  void retire_names(const Scope& scope) {
    for (const auto& [name, use] : scope) {
      if (use.is_integer || known_.doubtful_names.contains(name)) continue;
      use.count == 1 ? static_cast<void>(known_.live_names.insert(name))
                     : static_cast<void>(known_.live_names.erase(name));
    }
  }

  void check_expression(TermId id, const Scope& scope, std::size_t depth) {
    Term& term = terms_[id];
    if (depth > max_nesting)
      refuse(term.text, "this expression is more than {} operations deep; bind a part of it to a name",
             max_nesting);
    if (term.form == Form::capital && known_.constants.contains(term.text)) settle_form(term);
    if (term.form == Form::wire || term.form == Form::integer_name) {
      const auto named = scope.find(term.text);
      if (named == scope.end() || !named->second.is_integer) {
        refuse(term.text,
               "'{0}' is no integer here; declare it as 'int {0}' in a pattern, or compute with Add, Sub, "
               "Mul, Div and Mod",
               excerpt(term.text));
      }
      term.form = Form::integer_name;
      term.value = named->second.variable;
    } else if (term.form == Form::capital) {
      refuse(term.text, "{0} is no constant; define it with 'const {0} = 1;' or -d {0}=1",
             excerpt(term.text));
    } else if (!term.is_integer()) {
      refuse(term.text, "this is an agent, but an integer belongs here");
    }
    bool has_warned = term.operation != Operator::equal && term.operation != Operator::unequal;
    for (const TermId operand : terms_.children(id)) {
      check_expression(operand, scope, depth + 1);
      const Term& inner = terms_[operand];
      const bool is_logic = inner.operation == Operator::both || inner.operation == Operator::either;
      if (!is_logic || inner.is_bracketed || std::exchange(has_warned, true)) continue;
      findings_.warnings.push_back(sources_.describe(
          inner.text,
          fmt::format("{0} binds more tightly than {1} in this language; you may mean (a{1}b) {0} (c{1}d)",
                      inner.text, term.text)));
    }
  }

  Statement& statement_;
  Terms& terms_;
  Vocabulary& known_;
  const Sources& sources_;
  const bool is_rule_ = statement_.action == Action::rule;
  Findings findings_;
};

}  // namespace

Findings check_statement(Statement& statement, Vocabulary& vocabulary, const Sources& sources) {
  if (statement.action == Action::rule || statement.action == Action::net)
    return Checker(statement, vocabulary, sources).check();
  if (statement.action == Action::free) vocabulary.doubtful_names.merge(vocabulary.live_names);
  if (statement.action == Action::free_all) vocabulary.doubtful_names.clear();
  if (statement.action == Action::free || statement.action == Action::free_all) vocabulary.live_names.clear();
  return {};
}

}  // namespace lanewise::nets
