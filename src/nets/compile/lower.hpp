// From a rule to its code.
#pragma once

#include "nets/compile/code.hpp"
#include "nets/language/sources.hpp"
#include "nets/language/vocabulary.hpp"

namespace lanewise::nets {

/// For the agent of the pattern's side `own`.
Code lower_rule(const Statement& rule, TermId own, const Vocabulary& vocabulary, Sources& sources);

/// The rules that hold for every kind: with Dup or Eraser on either side, and else for two agents of one
/// kind, whose ports are joined. What they make has this site.
Code lower_general_rule(Kind own, Kind partner, const Vocabulary& vocabulary, std::uint32_t site);

/// Of an operator from `add` to `remainder`.
constexpr Opcode arithmetic_opcode(Operator operation) {
  return static_cast<Opcode>(static_cast<int>(Opcode::add) + static_cast<int>(operation) -
                             static_cast<int>(Operator::add));
}

}  // namespace lanewise::nets
