#include "nets/compile/lower.hpp"

#include "nets/compile/emitter.hpp"
#include "nets/compile/wiring.hpp"

namespace lanewise::nets {
namespace {

class Lowering {
 public:
  Lowering(const Statement& rule, TermId own, const Vocabulary& vocabulary, Sources& sources)
      : rule_(rule),
        terms_(rule.terms),
        sources_(sources),
        out_(terms_[own].value, terms_[own].child_count, !vocabulary.has_integer_tails),
        variables_(rule.variables.size()) {
    const TermId partner = own == rule.pattern.left ? rule.pattern.right : rule.pattern.left;
    name_ports(own, out_.own_ports());
    if (terms_[partner].form == Form::agent) {
      name_ports(partner, out_.unpack_partner(terms_[partner].value, terms_[partner].child_count));
    } else {
      variables_[terms_[partner].value] = Emitter::partner;
    }
  }

  Code lower() {
    lower_arm(rule_.body);
    return out_.finish();
  }

 private:
  void name_ports(TermId agent, const std::vector<Operand>& ports) {
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const Term& name = terms_[terms_.children(agent)[i]];
      variables_[name.value] = ports[i];
      if (name.is_integer()) out_.emit(Opcode::require_integer, sources_.site(name.text), {ports[i]});
    }
  }

  void lower_arm(const Arm& arm) {
    for (const Arm& choice : arm.choices) {
      if (!choice.guard) return lower_arm(choice);
      const std::uint32_t next = out_.new_label();
      jump_if(*choice.guard, false, next);
      out_.branch([&] { lower_arm(choice); });
      out_.emit(Opcode::label, next);
    }
    for (const auto& [name, value] : arm.bindings) variables_[terms_[name].value] = value_of_term(value);
    const Wiring wiring(rule_, arm);
    std::vector<Joint> joints;
    joints.reserve(wiring.links().size());
    for (const Link& link : wiring.links())
      joints.push_back({end_of(link.left, wiring), end_of(link.right, wiring)});
    out_.connect(std::move(joints));
  }

  End agent_end(const Term& term, std::vector<Operand> ports) {
    // A built-in helper stands for the agent that the user wrote.
    return {End::Type::agent, std::move(ports), header_for(term.value, sources_.site(term.text)),
            term.text.starts_with('_')};
  }

  End end_of(TermId id, const Wiring& wiring) {
    const Term& term = terms_[id];
    if (term.form != Form::agent)
      return term.is_integer() ? End::integer(value_of_term(id)) : End::unknown(value_of_term(id));
    std::vector<Operand> ports;
    for (const TermId port : terms_.children(id)) {
      ports.push_back(wiring.fold<Operand>(
          port, [&](TermId leaf) { return value_of_term(leaf); },
          [&](const Term& inner, std::span<Operand> own) {
            return out_.pack(agent_end(inner, {own.begin(), own.end()}));
          }));
    }
    return agent_end(term, std::move(ports));
  }

  Operand value_of_term(TermId id) {
    const Term& term = terms_[id];
    if (term.form == Form::number) return Operand::constant(integer_port(term.value));
    if (term.form != Form::operation) {
      std::optional<Operand>& variable = variables_[term.value];
      return variable ? *variable : variable.emplace(out_.compute(Opcode::wire, 0, {}));
    }
    const auto operands = terms_.children(id);
    if (term.operation < Operator::add) {
      const std::uint32_t end = out_.new_label();
      const Operand truth = out_.compute(Opcode::move, 0, {Operand::constant(0)});
      jump_if(id, false, end);
      out_.compute(Opcode::move, 0, {Operand::constant(integer_port(1))}, truth);
      out_.emit(Opcode::label, end);
      return truth;
    }
    const Opcode code = term.operation == Operator::minus    ? Opcode::subtract
                        : term.operation == Operator::random ? Opcode::random
                                                             : arithmetic_opcode(term.operation);
    const std::uint32_t site = code >= Opcode::divide ? sources_.site(term.text) : 0;
    return out_.compute(code, site,
                        {operands.size() == 2 ? value_of_term(operands[0]) : Operand::constant(0),
                         value_of_term(operands.back())});
  }

  void jump_if(TermId id, bool truth, std::uint32_t label) {
    const Term& term = terms_[id];
    const auto operands = terms_.children(id);
    const Operator operation = term.form == Form::operation ? term.operation : Operator::add;
    if (operation >= Operator::add)
      return out_.emit(truth ? Opcode::if_unequal : Opcode::if_equal, label,
                       {value_of_term(id), Operand::constant(0)});
    if (operation == Operator::negation) return jump_if(operands[0], !truth, label);
    if (operation == Operator::both || operation == Operator::either) {
      const bool deciding = operation == Operator::either;
      const std::uint32_t decided = truth == deciding ? label : out_.new_label();
      jump_if(operands[0], deciding, decided);
      jump_if(operands[1], truth, label);
      if (decided != label) out_.emit(Opcode::label, decided);
      return;
    }
    std::vector<Operand> in{value_of_term(operands[0]), value_of_term(operands[1])};
    if (operation <= Operator::unequal)
      return out_.emit(truth == (operation == Operator::equal) ? Opcode::if_equal : Opcode::if_unequal, label,
                       in);
    // Not a < b is b <= a.
    if (truth == (operation >= Operator::greater)) std::swap(in[0], in[1]);
    const bool is_strict = operation == Operator::less || operation == Operator::greater;
    out_.emit(truth == is_strict ? Opcode::if_less : Opcode::if_at_most, label, in);
  }

  const Statement& rule_;
  const Terms& terms_;
  Sources& sources_;
  Emitter out_;
  std::vector<std::optional<Operand>> variables_;
};

}  // namespace

Code lower_rule(const Statement& rule, TermId own, const Vocabulary& vocabulary, Sources& sources) {
  return Lowering(rule, own, vocabulary, sources).lower();
}

}  // namespace lanewise::nets
