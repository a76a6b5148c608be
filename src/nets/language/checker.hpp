// What a rule or net must obey beyond the grammar: arities, flat patterns, and each name's count of uses.
#pragma once

#include <string>
#include <vector>

#include "nets/language/sources.hpp"
#include "nets/language/vocabulary.hpp"

namespace lanewise::nets {

constexpr std::size_t max_rule_terms = 100'000;

struct Findings {
  std::vector<std::string> warnings;
  /// The name and the rules of each built-in agent that was new.
  std::vector<std::pair<std::string, std::string>> built_ins;
};

/// Gives each agent its kind and each name its variable. A rule's wildcard or integer ends up on the right.
Findings check_statement(Statement& statement, Vocabulary& vocabulary, const Sources& sources);

}  // namespace lanewise::nets
