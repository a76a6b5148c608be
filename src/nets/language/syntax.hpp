// A statement as the parser makes it and the checker completes it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace lanewise::nets {

using TermId = std::uint32_t;

enum class Operator : std::uint8_t {
  equal,
  unequal,
  both,
  either,
  negation,
  less,
  at_most,
  greater,
  at_least,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  minus,
  random
};

enum class Form : std::uint8_t {
  /// `value` is the kind, once checked.
  agent,
  /// `value` is the variable, once checked.
  wire,
  integer_name,
  number,
  operation,
  // The checker turns these into the forms above. A capital without brackets is a constant or an agent.
  capital,
  tuple,
  list_cell,
  empty_list,
  function,
};

struct Term {
  Form form;
  /// Where it stands, which for a name or an agent is its name.
  std::string_view text;
  std::int64_t value = 0;
  Operator operation = Operator::add;
  bool is_bracketed = false;
  std::uint32_t first_child = 0, child_count = 0;

  bool is_integer() const {
    return form == Form::integer_name || form == Form::number || form == Form::operation;
  }
};

/// Flat, so that no depth of nesting needs recursion.
class Terms {
 public:
  TermId add(Term term, std::span<const TermId> children = {}) {
    term.first_child = children_.size();
    term.child_count = children.size();
    children_.insert(children_.end(), children.begin(), children.end());
    terms_.push_back(term);
    return terms_.size() - 1;
  }

  std::size_t size() const { return terms_.size(); }
  Term& operator[](TermId id) { return terms_[id]; }
  const Term& operator[](TermId id) const { return terms_[id]; }
  std::span<const TermId> children(TermId id) const {
    return std::span(children_).subspan(terms_[id].first_child, terms_[id].child_count);
  }

 private:
  std::vector<Term> terms_;
  std::vector<TermId> children_;
};

struct Link {
  TermId left, right;
};

struct Binding {
  TermId name, value;
};

/// Either choices, of which the first whose guard holds is taken, or bindings and links.
struct Arm {
  std::string_view at;
  std::optional<TermId> guard;
  std::vector<Arm> choices;
  std::vector<Binding> bindings;
  std::vector<Link> links;
};

enum class Action {
  rule,
  net,
  print,
  print_natural,
  free,
  free_all,
  interface,
  count_nodes,
  constant,
  use,
  exit
};

struct Statement {
  Action action = Action::net;
  std::string_view at;
  Terms terms;
  /// A rule's two agents. Their ports' names are its first variables.
  Link pattern{};
  Arm body;
  /// Each variable's name.
  std::vector<std::string_view> variables;
  /// What a command is about.
  std::vector<std::string_view> names;
  std::int64_t constant = 0;
};

}  // namespace lanewise::nets
