#include "nets/compile/rule_book.hpp"

#include <utility>

#include "nets/compile/lower.hpp"

namespace lanewise::nets {

constexpr Kind any_agent = max_kinds;

RuleBook::RuleBook(Sources& sources, const Vocabulary& vocabulary)
    : sources_(sources),
      vocabulary_(vocabulary),
      general_site_(sources.site(sources.add("the built-in rules of Dup and Eraser", "", true))) {}

void RuleBook::enter(const std::shared_ptr<const Statement>& rule, Entries& entries) {
  const auto [left, right] = rule->pattern;
  const Term& partner = rule->terms[right];
  const Kind own = rule->terms[left].value;
  if (partner.form == Form::agent) entries[{partner.value, own}] = {rule, right};
  entries[{own, partner.form == Form::agent ? partner.value
                : partner.is_integer()      ? integer_kind
                                            : any_agent}] = {rule, left};
}

void RuleBook::add(const std::shared_ptr<const Statement>& rule) {
  enter(rule, users_);
  program_.reset();
}

std::shared_ptr<const Program> RuleBook::program() {
  if (!program_ || program_->kinds.size() != vocabulary_.kinds.size()) link();
  return program_;
}

// The first claim on a pair holds: the user's rule, a built-in one, a wildcard, and only then Dup and Eraser.
void RuleBook::link() {
  for (; built_in_rules_ < vocabulary_.built_in_rules.size(); ++built_in_rules_)
    enter(vocabulary_.built_in_rules[built_in_rules_], built_in_);
  if (std::exchange(has_integer_tails_, vocabulary_.has_integer_tails) != vocabulary_.has_integer_tails) {
    for (Entries* entries : {&users_, &built_in_}) {
      for (auto& [kinds, entry] : *entries) entry.code.reset();
    }
  }
  Program program;
  std::map<Kinds, std::uint32_t> numbers;
  const auto claim = [&](Kinds kinds, Entry& entry) {
    if (!numbers.emplace(kinds, program.rules.size()).second) return;
    if (!entry.code) {
      entry.code = std::make_shared<const Code>(
          entry.rule ? lower_rule(*entry.rule, entry.own, vocabulary_, sources_)
                     : lower_general_rule(kinds.first, kinds.second, vocabulary_, general_site_));
    }
    program.rules.push_back(entry.code);
    program.needs.cover(entry.code->needs);
  };
  const auto has_wildcard = [&](Kind kind) { return users_.contains({kind, any_agent}); };
  for (auto& [kinds, entry] : users_) claim(kinds, entry);
  for (auto& [kinds, entry] : built_in_) {
    if (entry.rule) claim(kinds, entry);
  }
  std::vector<Kind> wild;
  for (Kind kind = 0; kind < vocabulary_.kinds.size(); ++kind) {
    const KindInfo& info = vocabulary_.kinds[kind];
    program.kinds.push_back({info.arity});
    program.needs.cover({info.arity + 1, 0, info.arity});
    if (has_wildcard(kind)) wild.push_back(kind);
    if (kind == listener_kind) continue;
    if (info.shape == KindInfo::Shape::tuple || kind == list_cell_kind || kind == empty_list_kind)
      claim({kind, kind}, built_in_[{kind, kind}]);
    for (const Kind general : {dup_kind, eraser_kind}) {
      if (kind != integer_kind && (has_wildcard(kind) || has_wildcard(general))) continue;
      claim({general, kind}, built_in_[{general, kind}]);
      if (kind != integer_kind) claim({kind, general}, built_in_[{kind, general}]);
    }
  }
  for (const Kind kind : wild)
    numbers.insert({{{kind, listener_kind}, Program::no_rule}, {{listener_kind, kind}, Program::no_rule}});
  // Of two wildcards, that of the earlier kind holds.
  for (Kind kind = 1; kind < program.kinds.size(); ++kind) {
    for (const Kind other : wild) {
      if (other < kind || !has_wildcard(kind)) numbers.emplace(Kinds(kind, other), Program::turn_round);
    }
  }
  for (const auto& [kinds, rule] : numbers) {
    Program::Dispatch& dispatch = program.kinds[kinds.first];
    if (kinds.second == integer_kind || kinds.second == any_agent) {
      (kinds.second == integer_kind ? dispatch.on_integer : dispatch.otherwise) = rule;
    } else {
      dispatch.cases.push_back({kinds.second, rule});
    }
  }
  program_ = std::make_shared<const Program>(std::move(program));
}

}  // namespace lanewise::nets
