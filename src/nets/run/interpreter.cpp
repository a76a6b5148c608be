#include "nets/run/interpreter.hpp"

namespace lanewise::nets {
namespace {

class Interpreter {
 public:
  Interpreter(const Program& program, Worker& worker) : program_(program), worker_(worker) {}

  Stop run() {
    while (stop_ == Stop::finished && worker_.pair_count() > 0) {
      const Pair pair = worker_.pop();
      for (bool has_pair = join(pair.left, pair.right); has_pair;) has_pair = interact();
    }
    return stop_;
  }

 private:
  bool halt(Stop stop, Pair culprit, std::uint32_t site = 0) {
    stop_ = stop;
    worker_.culprit = culprit;
    worker_.culprit_site = site;
    return false;
  }

  std::size_t own_arity() const { return program_.kinds[kind_of(header_)].arity; }
  Port pack_own() { return worker_.new_agent(header_, std::span(slots_).subspan(1, own_arity())); }

  void unpack_list(Port list, Slot head, Slot tail) {
    const Pair ports = worker_.unpack_list(list);
    slots_[head] = ports.left;
    slots_[tail] = ports.right;
  }

  /// These all return whether the slots hold an active pair.
  bool join(Port own, Port partner) {
    if (!worker_.join(own, partner)) return false;
    if (is_integer(own)) std::swap(own, partner);
    if (is_integer(own)) return halt(Stop::no_rule, {own, partner});
    header_ = static_cast<std::uint32_t>(own);
    slots_[0] = partner;
    if (kind_of(own) == list_cell_kind) {
      unpack_list(own, 1, 2);
      return true;
    }
    std::copy_n(worker_.words + place_of(own), own_arity(), &slots_[1]);
    worker_.release(own, own_arity());
    return true;
  }

  bool interact() {
    const std::uint32_t rule = program_.kinds[kind_of(header_)].rule_for(slots_[0]);
    if (rule == Program::no_rule) return halt(Stop::no_rule, {pack_own(), slots_[0]});
    if (rule == Program::turn_round) return join(slots_[0], pack_own());
    if (--worker_.budget < 0) {
      worker_.push({pack_own(), slots_[0]});
      return halt(Stop::paused, {});
    }
    if (worker_.rounds != nullptr) worker_.rounds->interacted();
    return execute(program_.rules[rule]->ops.data());
  }

  bool jumps(const Op& op, Port a, Port b) const {
    switch (op.code) {
      case Opcode::if_less:
        return value_of(a) < value_of(b);
      case Opcode::if_at_most:
        return value_of(a) <= value_of(b);
      case Opcode::if_equal:
        return a == b;
      case Opcode::if_unequal:
        return a != b;
      case Opcode::if_integer:
        return is_integer(a);
      case Opcode::if_not_mine:
        return !worker_.is_mine(a);
      default:
        return op.code == Opcode::jump;
    }
  }

  Port value(Operand operand) const { return operand.is_constant ? operand.value : slots_[operand.value]; }

  Port fill_node(Place place, std::uint32_t header, std::span<const Operand> ports) {
    for (std::size_t i = 0; i < ports.size(); ++i) worker_.words[place + i] = value(ports[i]);
    return port_at(place, header);
  }

  bool execute(const Op* op) {
    for (;; ++op) {
      const Port a = op->in.empty() ? 0 : value(op->in[0]), b = op->in.size() < 2 ? 0 : value(op->in[1]);
      const auto result = [&]() -> Port& { return slots_[op->out[0]]; };
      switch (op->code) {
        case Opcode::unpack:
          for (std::size_t i = 0; i < op->out.size(); ++i)
            slots_[op->out[i]] = worker_.words[place_of(a) + i];
          break;
        case Opcode::unpack_list:
          unpack_list(a, op->out[0], op->out[1]);
          break;
        case Opcode::release:
          worker_.release(a, op->number);
          break;
        case Opcode::require_integer:
          if (!is_integer(a)) return halt(Stop::not_integer, {a, 0}, op->number);
          break;
        case Opcode::move:
          result() = a;
          break;
        case Opcode::divide:
        case Opcode::remainder:
        case Opcode::random:
          if (b == 0) return halt(Stop::division_by_zero, {0, header_}, op->number);
          [[fallthrough]];
        case Opcode::add:
        case Opcode::subtract:
        case Opcode::multiply:
          result() = op->code == Opcode::random ? worker_.dice.below(b) : calculate(op->code, a, b);
          break;
        case Opcode::wire:
          result() = worker_.new_wire();
          break;
        case Opcode::node:
          result() = fill_node(worker_.allocate(op->in.size()), op->number, op->in);
          break;
        case Opcode::renew:
          result() = fill_node(place_of(a), op->number, std::span(op->in).subspan(1));
          break;
        case Opcode::lodge:
          // Statistics need to see the wire being taken.
          result() = worker_.rounds != nullptr
                         ? fill_node(worker_.allocate(2), op->number, op->in)
                         : fill_node(place_of(b), op->number, std::span(op->in).first(1));
          break;
        case Opcode::fill:
          worker_.fill(a, b);
          break;
        case Opcode::push:
          worker_.push({a, b});
          break;
        case Opcode::meet:
        case Opcode::meet_integer:
          header_ = op->keeps_site ? header_for(kind_of(op->number), site_of(header_)) : op->number;
          return worker_.follow(slots_[0]) || join(pack_own(), slots_[0]);
        case Opcode::join:
          return join(slots_[1], slots_[0]);
        case Opcode::done:
          return false;
        default:
          if (jumps(*op, a, b)) op += op->skip;
      }
    }
  }

  const Program& program_;
  Worker& worker_;
  std::vector<Port> slots_ = std::vector<Port>(program_.needs.slots);
  std::uint32_t header_ = 0;
  Stop stop_ = Stop::finished;
};

}  // namespace

Stop interpret(const Program& program, Worker& worker) { return Interpreter(program, worker).run(); }

}  // namespace lanewise::nets
