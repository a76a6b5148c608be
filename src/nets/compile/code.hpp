// The compiled form of the rules, which the interpreter, the machine code and the device kernels all start
// from.
//
// A rule's code runs with one agent of the pair, its own, taken apart: that agent's ports are in the slots
// from 1, and its partner is in slot 0. A rule that makes a new pair goes straight on with it in the same
// form, so that agent never comes into memory. Jumps only go forward.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "nets/port.hpp"

namespace lanewise::nets {

using Slot = std::uint32_t;

struct Operand {
  bool is_constant = false;
  /// A port, or a slot.
  Port value = 0;

  static Operand constant(Port port) { return {true, port}; }
  bool operator==(const Operand&) const = default;
};

/// `a` and `b` are the first two of `in`, and `n` is `number`.
enum class Opcode : std::uint8_t {
  /// out = the ports of the agent a.
  unpack,
  /// The same for a list cell, which it frees unless that lodges in an open wire.
  unpack_list,
  /// Frees a, which has n ports.
  release,
  /// Stops at the site n unless a is an integer.
  require_integer,
  move,
  add,
  subtract,
  multiply,
  /// These three stop at the site n if b is 0. `random` ignores a.
  divide,
  remainder,
  random,
  label,
  /// These go to the label n.
  jump,
  if_less,
  if_at_most,
  if_equal,
  if_unequal,
  if_integer,
  /// Unless a is an open wire that no other thread can know of.
  if_not_mine,
  wire,
  /// out = an agent with the header n and the ports `in`.
  node,
  /// The same in the memory of a, with the rest of `in`.
  renew,
  /// out = a list cell with the header n and the head a, which lodges in the new wire b.
  lodge,
  /// Puts b into the wire a, which is mine.
  fill,
  /// Leaves the pair for later.
  push,
  // Each path ends in one of these.
  /// Goes on with an agent that has the header n.
  meet,
  /// The same, and its partner is known to be an integer.
  meet_integer,
  /// Goes on with the pair in the slots 1 and 0.
  join,
  done,
};

struct Op {
  Opcode code;
  std::uint32_t number = 0;
  std::vector<Operand> in = {};
  std::vector<Slot> out = {};
  /// How many ops further on a jump's label lies.
  std::uint32_t skip = 0;
  /// For `meet`, in a rule that does not divide: the new agent takes the own one's site.
  bool keeps_site = false;
};

/// The most that one interaction needs.
struct Needs {
  std::size_t slots = 2, pushes = 0, words = 0;
  /// Whether it uses `rand`.
  bool draws = false;

  void cover(const Needs& other) {
    *this = {std::max(slots, other.slots), std::max(pushes, other.pushes), std::max(words, other.words),
             draws || other.draws};
  }
};

struct Code {
  Kind own = 0;
  std::vector<Op> ops;
  std::size_t labels = 0;
  Needs needs;
};

/// From `add` to `remainder`. The divisor is not 0.
constexpr Port calculate(Opcode code, Port a, Port b) {
  switch (code) {
    case Opcode::add:
      return a + b;
    case Opcode::subtract:
      return a - b;
    case Opcode::multiply:
      return static_cast<Port>(value_of(a)) * b;
    case Opcode::divide:
      return integer_port(value_of(a) / value_of(b));
    default:
      return integer_port(value_of(a) % value_of(b));
  }
}

struct Program {
  /// In place of a rule's number. With `turn_round`, the partner has a wildcard, so it becomes the own agent.
  static constexpr std::uint32_t no_rule = UINT32_MAX, turn_round = UINT32_MAX - 1;

  struct Case {
    Kind partner;
    std::uint32_t rule;
  };
  struct Dispatch {
    std::size_t arity = 0;
    std::uint32_t on_integer = no_rule, otherwise = no_rule;
    /// By ascending kind.
    std::vector<Case> cases = {};

    std::uint32_t rule_for(Port partner) const {
      if (is_integer(partner)) return on_integer;
      const auto found = std::ranges::lower_bound(cases, kind_of(partner), {}, &Case::partner);
      return found != cases.end() && found->partner == kind_of(partner) ? found->rule : otherwise;
    }
  };

  std::vector<Dispatch> kinds;
  std::vector<std::shared_ptr<const Code>> rules;
  Needs needs;
};

/// The stages that a text's rules go through, in order.
using Programs = std::vector<std::shared_ptr<const Program>>;

}  // namespace lanewise::nets
