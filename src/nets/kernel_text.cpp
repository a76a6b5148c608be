#include "nets/kernel_text.hpp"

#include <fmt/core.h>

#include <map>
#include <span>

#include "nets/kernel_file.hpp"

namespace lanewise::nets {
namespace {

std::string operand_text(Operand operand) {
  return fmt::format(fmt::runtime(operand.is_constant ? "{}UL" : "s{}"), operand.value);
}

/// Leaves the agent in `own`.
std::string agent_text(const std::string& memory, std::uint32_t header, std::span<const Operand> ports) {
  std::string text = fmt::format("own = {} | {}UL;", ports.empty() ? "0" : memory, header);
  for (std::size_t i = 0; i < ports.size(); ++i)
    text += fmt::format(" block(item, own)[{}] = {};", i, operand_text(ports[i]));
  return text;
}

std::string new_agent_text(std::uint32_t header, std::span<const Operand> ports) {
  return agent_text(fmt::format("allocate(item, {})", ports.size()), header, ports);
}

/// In the others, {a} and {b} are the operands, {out} the result, {n} the number, and {to} the label.
std::string_view op_pattern(Opcode code) {
  switch (code) {
    case Opcode::release:
      return "release(item, {a}, {n});";
    case Opcode::require_integer:
      return "if (!is_integer({a})) {{ halt(item, NOT_INTEGER, {a}, {n}); return; }}";
    case Opcode::move:
      return "{out} = {a};";
    case Opcode::add:
      return "{out} = {a} + {b};";
    case Opcode::subtract:
      return "{out} = {a} - {b};";
    case Opcode::multiply:
      return "{out} = (ulong)value_of({a}) * {b};";
    case Opcode::divide:
      return "{out} = (ulong)(value_of({a}) / value_of({b})) << 1;";
    case Opcode::remainder:
      return "{out} = (ulong)(value_of({a}) % value_of({b})) << 1;";
    case Opcode::random:
      return "{out} = throw_dice(item, {b});";
    case Opcode::label:
      return "{to}:;";
    case Opcode::jump:
      return "goto {to};";
    case Opcode::if_less:
      return "if ((slong){a} < (slong){b}) goto {to};";
    case Opcode::if_at_most:
      return "if ((slong){a} <= (slong){b}) goto {to};";
    case Opcode::if_equal:
      return "if ({a} == {b}) goto {to};";
    case Opcode::if_unequal:
      return "if ({a} != {b}) goto {to};";
    case Opcode::if_integer:
      return "if (is_integer({a})) goto {to};";
    case Opcode::if_not_mine:
      return "if (!is_mine(item, {a})) goto {to};";
    case Opcode::wire:
      return "{out} = new_wire(item);";
    case Opcode::fill:
      return "*cell(item, {a}) = {b};";
    case Opcode::push:
      return "push(item, {a}, {b});";
    case Opcode::join:
      return "go_on(item, s1, s0); return;";
    default:
      return "return;";
  }
}

std::string unpack_text(const std::string& agent, const std::vector<Slot>& slots) {
  std::string text = fmt::format("own = {};", agent);
  for (std::size_t i = 0; i < slots.size(); ++i)
    text += fmt::format(" s{} = block(item, own)[{}];", slots[i], i);
  return text;
}

std::string unpack_list_text(const std::string& list, const std::vector<Slot>& slots) {
  return fmt::format("{} s{} = take_tail(item, own);", unpack_text(list, {slots[0]}), slots[1]);
}

std::string op_text(const Op& op, std::uint32_t rule, const Program& program) {
  const std::string a = op.in.empty() ? "" : operand_text(op.in[0]),
                    b = op.in.size() < 2 ? "" : operand_text(op.in[1]);
  const std::string out = op.out.empty() ? "" : fmt::format("s{}", op.out[0]);
  if (op.code == Opcode::unpack) return unpack_text(a, op.out);
  if (op.code == Opcode::unpack_list) return unpack_list_text(a, op.out);
  if (op.code == Opcode::lodge)
    return fmt::format("{} {} = own;", agent_text(b + " >> 32 << 32", op.number, std::span(op.in).first(1)),
                       out);
  if (op.code == Opcode::node) return fmt::format("{} {} = own;", new_agent_text(op.number, op.in), out);
  if (op.code == Opcode::renew)
    return fmt::format("{} {} = own;", agent_text(a + " >> 32 << 32", op.number, std::span(op.in).subspan(1)),
                       out);
  if (op.code == Opcode::meet || op.code == Opcode::meet_integer) {
    // Through memory, so that a warp's items come together again after each interaction.
    std::vector<Operand> ports(program.kinds[kind_of(op.number)].arity);
    for (std::size_t i = 0; i < ports.size(); ++i) ports[i].value = i + 1;
    return new_agent_text(op.keeps_site ? header_for(kind_of(op.number), 0) : op.number, ports) +
           (op.keeps_site ? " own |= item->left & 0xFFFF0000UL;" : "") + " go_on(item, own, s0); return;";
  }
  const bool divides = op.code >= Opcode::divide && op.code <= Opcode::random;
  return (divides ? fmt::format("if ({} == 0) {{ item->right = item->left; halt(item, DIVISION_BY_ZERO, 0, "
                                "{}); return; }} ",
                                b, op.number)
                  : "") +
         fmt::format(fmt::runtime(op_pattern(op.code)), fmt::arg("a", a), fmt::arg("b", b),
                     fmt::arg("out", out), fmt::arg("n", op.number),
                     fmt::arg("to", fmt::format("rule_{}_{}", rule, op.number)));
}

struct Reached {
  std::vector<const Code*> rules;
  std::map<const Code*, std::size_t> numbers;
};

/// The kernel puts the earlier kind on the left, so half of the rules are never reached.
std::string dispatch_text(const Program& program, Reached& reached) {
  const auto jump = [&](std::uint32_t rule) {
    if (rule == Program::no_rule) return std::string("goto no_rule;\n");
    const auto [known, is_new] = reached.numbers.emplace(program.rules[rule].get(), reached.rules.size());
    if (is_new) reached.rules.push_back(known->first);
    return fmt::format("goto rule_{};\n", known->second);
  };
  std::string text = "switch (kind_of(item->left)) {\n";
  for (Kind kind = 1; kind < program.kinds.size(); ++kind) {
    const Program::Dispatch& dispatch = program.kinds[kind];
    text += fmt::format("case {}: switch (kind_of(item->right)) {{\n  case 0: {}", header_for(kind, 0),
                        jump(dispatch.on_integer));
    for (const auto [partner, rule] : dispatch.cases) {
      if (partner < kind) continue;
      text += fmt::format("  case {}: {}", header_for(partner, 0),
                          rule == Program::turn_round
                              ? "turn_round(item); " + jump(program.kinds[partner].otherwise)
                              : jump(rule));
    }
    text += fmt::format("  default: {}}}\n", jump(dispatch.otherwise));
  }
  return text + "default: goto no_rule;\n}\n";
}

}  // namespace

std::string kernel_text(const Programs& programs) {
  Reached reached;
  Needs needs;
  std::string dispatch = "switch (item->version) {\n";
  for (std::size_t version = 0; version < programs.size(); ++version) {
    dispatch += fmt::format("case {}: {}", version, dispatch_text(*programs[version], reached));
    needs.cover(programs[version]->needs);
  }
  std::string rules = "ulong own";
  for (std::size_t slot = 0; slot < needs.slots; ++slot) rules += fmt::format(", s{}", slot);
  rules += fmt::format(";\n{}default: goto no_rule;\n}}\n", dispatch);
  const Program& program = *programs.back();
  for (std::uint32_t rule = 0; rule < reached.rules.size(); ++rule) {
    const Code& code = *reached.rules[rule];
    std::vector<Slot> own(program.kinds[code.own].arity);
    for (Slot i = 0; i < own.size(); ++i) own[i] = i + 1;
    rules += fmt::format("rule_{}: s0 = item->right; {}\n", rule,
                         (code.own == list_cell_kind ? unpack_list_text : unpack_text)("item->left", own));
    if (!own.empty() && code.own != list_cell_kind)
      rules += fmt::format("  release(item, own, {});\n", own.size());
    for (const Op& op : code.ops) rules += fmt::format("  {}\n", op_text(op, rule, program));
  }
  constexpr std::string_view marker = "// RULES";
  std::string text(net_kernels.text);
  return text.replace(text.find(marker), marker.size(), rules + "no_rule:");
}

}  // namespace lanewise::nets
