// One function holds all rules, which jump to each other. An interaction takes some 10 to 40 instructions;
// the loads and stores of the free lists and the branches on kinds bind it.
#include "nets/run/native.hpp"

#if defined(__x86_64__)
#include <bit>
#include <numeric>
#include <span>

#include "nets/run/assembler.hpp"

namespace lanewise::nets {
namespace {

class NativeCode : public Assembler {
 public:
  explicit NativeCode(const Program& program)
      : program_(program), kinds_(program.kinds.size()), rules_(program.rules.size()) {
    write_frame();
    write_join();
    for (Kind kind = 0; kind < kinds_.size(); ++kind) write_kind(kind);
    for (std::size_t rule = 0; rule < rules_.size(); ++rule) write_rule(*program.rules[rule], rules_[rule]);
    write_rare_code();
    align(8);
    L(unpack_table_);
    for (const KindLabels& kind : kinds_) putL(kind.unpack);
    readyRE();
  }

 private:
  static constexpr Operand partner{false, 0}, own{false, 1};

  struct KindLabels {
    Label unpack, meet, pause, no_rule, turn_round;
  };

  void write_frame() {
    const std::size_t frame = program_.needs.slots * sizeof(Port) | 8;
    const std::array kept{rbx, rbp, r12, r13, r14, r15};
    for (const Register& saved : kept) push(saved);
    sub(rsp, frame);
    mov(state, rdi);
    mov(words, field(offsetof(WorkerState, words)));
    mov(top, field(offsetof(WorkerState, top)));
    mov(budget, field(offsetof(WorkerState, budget)));
    jmp(next_pair_);

    L(leave_code);
    mov(field(offsetof(WorkerState, top)), top);
    mov(field(offsetof(WorkerState, budget)), budget);
    add(rsp, frame);
    std::for_each(kept.rbegin(), kept.rend(), [&](const Register& saved) { pop(saved); });
    ret();

    L(outside);
    const std::array spoilt{rcx, rsi, rdi, r8, r9, r10, r11};
    for (const Register& saved : spoilt) push(saved);
    mov(rdi, state);
    mov(rsi, rax);
    call(rdx);
    std::for_each(spoilt.rbegin(), spoilt.rend(), [&](const Register& saved) { pop(saved); });
    ret();
  }

  /// As `Worker::join`, on rdi and rsi. x86 loads acquire, and xchg does both that and release.
  void write_join() {
    Label left_wire, found, shared, unpack_own;
    const Xbyak::Address stamp = field(offsetof(WorkerState, stamp));
    align(16);
    L(next_pair_);
    cmp(top, field(offsetof(WorkerState, bottom)));
    je(rarely([this] { stop(Stop::finished); }));
    sub(top, sizeof(Pair));
    mov(rdi, qword[top]);
    mov(rsi, qword[top + sizeof(Port)]);
    L(join_);
    cmp(di, wire_tag);
    je(left_wire);
    cmp(si, wire_tag);
    je(right_wire_);
    test(dil, 1);
    jnz(unpack_own, T_SHORT);
    swap_pair();
    test(dil, 1);
    jz(no_rule_);
    L(unpack_own);
    movzx(eax, di);
    lea(rdx, ptr[rip + unpack_table_]);
    jmp(qword[rdx + rax * 2 - 2]);

    L(left_wire);
    swap_pair();
    L(right_wire_);
    load_place(partner);
    mov(rsi, cell());
    cmp(rsi, stamp);
    jne(shared, T_SHORT);
    mov(cell(), rdi);
    jmp(next_pair_);

    L(shared);
    cmp(si, open_tag);
    jne(found, T_SHORT);
    mov(rsi, rdi);
    xchg(cell(), rsi);
    cmp(si, open_tag);
    je(rarely([this, stamp] {
      test(dil, 1);
      jz(next_pair_);
      shr(rdi, 32);
      jz(next_pair_);
      mov(rax, field(offsetof(WorkerState, stamp_step)));
      add(stamp, rax);
      jmp(next_pair_);
    }));
    L(found);
    release(wire_words);
    jmp(join_);

    L(no_rule_);
    mov(field(offsetof(WorkerState, culprit)), rdi);
    mov(field(offsetof(WorkerState, culprit) + sizeof(Port)), rsi);
    stop(Stop::no_rule);
  }

  void swap_pair() {
    mov(rax, rsi);
    mov(rsi, rdi);
    mov(rdi, rax);
  }

  /// Leaves the own agent in rdi.
  void pack_own(std::size_t arity) {
    if (arity == 0) return mov(edi, ecx);
    allocate(arity);
    for (std::size_t i = 0; i < arity; ++i) store(word(i), {false, i + 1});
    shl(rax, 32);
    lea(rdi, ptr[rax + rcx]);
  }

  const Label& target(Kind kind, std::uint32_t rule) const {
    return rule == Program::no_rule      ? kinds_[kind].no_rule
           : rule == Program::turn_round ? kinds_[kind].turn_round
                                         : rules_[rule];
  }

  /// On the low 16 bits of the partner, which are in eax.
  void write_cases(Kind kind, std::span<const Program::Case> cases) {
    if (cases.size() > 4) {
      Label upper;
      cmp(eax, header_for(cases[cases.size() / 2].partner, 0));
      jae(upper);
      write_cases(kind, cases.first(cases.size() / 2));
      L(upper);
      return write_cases(kind, cases.subspan(cases.size() / 2));
    }
    for (const Program::Case& own_case : cases) {
      cmp(eax, header_for(own_case.partner, 0));
      je(target(kind, own_case.rule));
    }
    jmp(target(kind, program_.kinds[kind].otherwise));
  }

  void write_unpack(Operand agent, std::span<const Slot> ports) {
    load_place(agent);
    for (std::size_t i = 0; i < ports.size(); ++i)
      assign(ports[i], [&](const Register& to) { mov(to, word(i)); });
  }

  void write_unpack_list(Operand list, const std::vector<Slot>& ports) {
    Label& end = new_label();
    write_unpack(list, ports);
    cmp(held({false, ports[1]}, rdx).cvt16(), open_tag);
    je(rarely([this, tail = ports[1], &end] {
      shl(rax, 32);
      assign(tail, [&](const Register& to) { lea(to, ptr[rax + wire_tag]); });
      jmp(end);
    }));
    const Xbyak::Address marks = field(offsetof(WorkerState, marks));
    cmp(marks, 0);
    jne(rarely([this, marks, &end] {
      shr(eax, 1);
      add(rax, marks);
      mov(byte[rax], 1);
      jmp(end);
    }));
    release(2);
    L(end);
  }

  void write_kind(Kind kind) {
    const Program::Dispatch& dispatch = program_.kinds[kind];
    const std::size_t arity = dispatch.arity;
    KindLabels& labels = kinds_[kind];
    Label wire, open;
    L(labels.unpack);
    mov(ecx, edi);
    std::vector<Slot> ports(arity);
    std::iota(ports.begin(), ports.end(), 1);
    if (kind == list_cell_kind) {
      write_unpack_list(own, ports);
    } else if (arity > 0) {
      write_unpack(own, ports);
      release(arity);
    }

    L(labels.meet);
    test(sil, 1);
    jz(target(kind, dispatch.on_integer));
    movzx(eax, si);
    cmp(eax, wire_tag);
    je(wire);
    write_cases(kind, dispatch.cases);

    L(wire);
    load_place(partner);
    mov(rdx, cell());
    cmp(dx, open_tag);
    je(open, T_SHORT);
    mov(rsi, rdx);
    release(wire_words);
    jmp(labels.meet);
    L(open);
    pack_own(arity);
    jmp(right_wire_);

    const auto packed_then = [&](Label& label, const std::function<void()>& go_on) {
      rarely([=, this, &label] {
        L(label);
        pack_own(arity);
        go_on();
      });
    };
    packed_then(labels.no_rule, [this] { jmp(no_rule_); });
    packed_then(labels.turn_round, [this] {
      swap_pair();
      jmp(join_);
    });
    packed_then(labels.pause, [this] {
      push_pair(own, partner);
      stop(Stop::paused);
    });
  }

  void write_rule(const Code& code, Label& entry) {
    std::vector<Label> labels(code.labels);
    L(entry);
    sub(budget, 1);
    js(kinds_[code.own].pause);
    for (const Op& op : code.ops) {
      if (op.code >= Opcode::add && op.code <= Opcode::random) {
        write_arithmetic(op);
      } else if (op.code >= Opcode::label && op.code <= Opcode::if_not_mine) {
        write_branch(op, labels[op.number]);
      } else {
        write_op(op);
      }
    }
  }

  Label& fault(Stop reason, const Op& op) {
    return rarely([this, reason, &op] {
      store(field(offsetof(WorkerState, culprit)), op.in[0]);
      mov(field(offsetof(WorkerState, culprit) + sizeof(Port)), rcx);
      mov(dword[state + offsetof(WorkerState, culprit_site)], op.number);
      stop(reason);
    });
  }

  /// Granlund and Montgomery (1994), for a divisor above 1. The dividend is in rcx, and the quotient comes in
  /// rdx.
  void divide_by_constant(std::uint64_t divisor) {
    const int bits = static_cast<int>(std::bit_width(divisor - 1));
    mov(rax, static_cast<std::uint64_t>((__extension__(unsigned __int128) 1 << (63 + bits)) / divisor + 1));
    imul(rcx);
    add(rdx, rcx);
    sar(rdx, bits - 1);
    mov(rax, rcx);
    shr(rax, 63);
    add(rdx, rax);
  }

  void write_division(const Op& op) {
    const Operand a = op.in[0], b = op.in[1];
    if (op.code != Opcode::random && b.is_constant && value_of(b.value) > 0) {
      load(rcx, a);
      divide_by_constant(b.value);
      if (op.code == Opcode::divide) return lea(rax, ptr[rdx + rdx]);
      imul(rdx, held(b, rax));
      mov(rax, rcx);
      return sub(rax, rdx);
    }
    load(rdx, b);
    test(rdx, rdx);
    jz(fault(Stop::division_by_zero, op));
    mov(rcx, rdx);
    if (op.code == Opcode::random) {
      mov(rax, rcx);
      return call_out([](WorkerState* worker, Port limit) noexcept {
        return static_cast<Worker*>(worker)->dice.below(limit);
      });
    }
    load(rax, a);
    cqo();
    idiv(rcx);
    op.code == Opcode::divide ? add(rax, rax) : mov(rax, rdx);
  }

  void write_arithmetic(const Op& op) {
    const Operand a = op.in[0], b = op.in[1];
    if (op.code <= Opcode::subtract && is_short(b) && value_of(b.value) > INT32_MIN / 2) {
      const auto step = static_cast<std::int64_t>(op.code == Opcode::add ? b.value : -b.value);
      return assign(op.out[0], [&](const Register& to) { lea(to, ptr[held(a, rax) + step]); });
    }
    if (op.code <= Opcode::multiply) load(rax, a);
    if (op.code == Opcode::add) add(rax, held(b, rdx));
    if (op.code == Opcode::subtract) sub(rax, held(b, rdx));
    if (op.code == Opcode::multiply) {
      sar(rax, 1);
      imul(rax, held(b, rdx));
    }
    if (op.code >= Opcode::divide) write_division(op);
    assign(op.out[0], [&](const Register& to) { mov(to, rax); });
  }

  void write_branch(const Op& op, Label& label) {
    if (op.code == Opcode::label) return L(label);
    if (op.code == Opcode::jump) return jmp(label);
    const Register& a = held(op.in[0], rax);
    if (op.code == Opcode::if_integer) {
      test(a.cvt8(), 1);
      return jz(label);
    }
    if (op.code == Opcode::if_not_mine) {
      cmp(a.cvt16(), wire_tag);
      jne(label);
      load_place(op.in[0]);
      mov(rdx, cell());
      cmp(rdx, field(offsetof(WorkerState, stamp)));
      return jne(label);
    }
    is_short(op.in[1]) ? cmp(a, op.in[1].value) : cmp(a, held(op.in[1], rdx));
    op.code == Opcode::if_less      ? jl(label)
    : op.code == Opcode::if_at_most ? jle(label)
    : op.code == Opcode::if_equal   ? je(label)
                                    : jne(label);
  }

  void write_new_port(const Op& op, std::uint32_t header, std::span<const Operand> ports) {
    for (std::size_t i = 0; i < ports.size(); ++i) store(word(i), ports[i]);
    shl(rax, 32);
    assign(op.out[0], [&](const Register& to) { lea(to, ptr[rax + header]); });
  }

  void write_header(const Op& op) {
    if (!op.keeps_site) return mov(ecx, op.number);
    and_(ecx, 0x7FFF0000);
    or_(ecx, header_for(kind_of(op.number), 0));
  }

  void write_op(const Op& op) {
    switch (op.code) {
      case Opcode::unpack:
        return write_unpack(op.in[0], op.out);
      case Opcode::unpack_list:
        return write_unpack_list(op.in[0], op.out);
      case Opcode::release:
        load_place(op.in[0]);
        return release(op.number);
      case Opcode::require_integer:
        test(held(op.in[0], rax).cvt8(), 1);
        return jnz(fault(Stop::not_integer, op));
      case Opcode::move:
        return assign(op.out[0], [&](const Register& to) { load(to, op.in[0]); });
      case Opcode::wire:
        allocate(wire_words);
        mov(rdx, field(offsetof(WorkerState, stamp)));
        mov(cell(), rdx);
        return write_new_port(op, wire_tag, {});
      case Opcode::node:
        allocate(op.in.size());
        return write_new_port(op, op.number, op.in);
      case Opcode::renew:
        load_place(op.in[0]);
        return write_new_port(op, op.number, std::span(op.in).subspan(1));
      case Opcode::lodge:
        load_place(op.in[1]);
        return write_new_port(op, op.number, std::span(op.in).first(1));
      case Opcode::fill:
        load_place(op.in[0]);
        return store(cell(), op.in[1]);
      case Opcode::push:
        return push_pair(op.in[0], op.in[1]);
      case Opcode::meet:
        write_header(op);
        return jmp(kinds_[kind_of(op.number)].meet);
      case Opcode::meet_integer:
        write_header(op);
        return jmp(target(kind_of(op.number), program_.kinds[kind_of(op.number)].on_integer));
      case Opcode::join:
        return jmp(join_);
      default:
        return jmp(next_pair_);
    }
  }

  const Program& program_;
  std::vector<KindLabels> kinds_;
  std::vector<Label> rules_;
  Label next_pair_, join_, right_wire_, no_rule_, unpack_table_;
};

// Clang's sanitizer reads a signature before each function that is called, and generated code has none.
#ifdef __clang__
[[clang::no_sanitize("function")]]
#endif
Stop enter(const NativeCode& code, Worker& worker) {
  return code.getCode<Stop (*)(WorkerState*)>()(&worker);
}

}  // namespace

std::function<Stop(Worker&)> compile_to_machine_code(const Program& program) try {
  const auto code = std::make_shared<NativeCode>(program);
  return [code](Worker& worker) { return enter(*code, worker); };
} catch (const Xbyak::Error& error) {
  if (error == Xbyak::ERR_CANT_PROTECT) return {};
  throw;
}

}  // namespace lanewise::nets
#else
std::function<lanewise::nets::Stop(lanewise::nets::Worker&)> lanewise::nets::compile_to_machine_code(
    const Program&) {
  return {};
}
#endif
