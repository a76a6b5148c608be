// A body's links without the wires that need not exist: `x~t, F(x)~u` is `F(t)~u`.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "nets/language/syntax.hpp"

namespace lanewise::nets {

class Wiring {
 public:
  Wiring(const Statement& statement, const Arm& arm);

  /// Their ends are resolved.
  const std::vector<Link>& links() const { return links_; }
  bool has_both_ends(std::size_t variable) const { return ends_[variable].size() == 2; }

  /// Makes a value of a term from the inside out: `of_agent(term, ports)`, or else `of_leaf(id)`.
  template <class Value>
  Value fold(TermId root, const auto& of_leaf, const auto& of_agent) const {
    struct Open {
      TermId id;
      std::uint32_t done;
    };
    std::vector<Value> made;
    for (std::vector<Open> open{{resolve(root), 0}}; !open.empty();) {
      const auto [id, done] = open.back();
      const Term& term = terms_[id];
      if (term.form == Form::agent && done < term.child_count) {
        ++open.back().done;
        open.push_back({resolve(terms_.children(id)[done]), 0});
        continue;
      }
      open.pop_back();
      const Value value = term.form == Form::agent ? of_agent(term, std::span(made).last(done)) : of_leaf(id);
      made.resize(made.size() - done);
      made.push_back(value);
    }
    return made[0];
  }

 private:
  TermId resolve(TermId id) const;

  const Terms& terms_;
  /// By variable: the links that it occurs in, and the term that takes its place.
  std::vector<std::vector<std::uint32_t>> ends_;
  std::vector<std::optional<TermId>> replaced_by_;
  std::vector<Link> links_;
};

}  // namespace lanewise::nets
