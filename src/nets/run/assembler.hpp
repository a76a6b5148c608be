// The registers of the machine code, and the short sequences that it is made of.
#pragma once

#include <xbyak/xbyak.h>

#include <array>
#include <cstddef>
#include <deque>
#include <functional>

#include "nets/compile/code.hpp"
#include "nets/run/worker.hpp"

namespace lanewise::nets {

/// rax, rdx and rcx are scratch; between rules, ecx has the own agent's header. The first eight slots are
/// registers, and the others lie on the stack.
class Assembler : public Xbyak::CodeGenerator {
 protected:
  using Register = Xbyak::Reg64;
  using Label = Xbyak::Label;

  Assembler() : CodeGenerator(Xbyak::DEFAULT_MAX_CODE_SIZE, Xbyak::AutoGrow) { setDefaultJmpNEAR(true); }

  Xbyak::Address field(std::size_t offset) const { return qword[state + offset]; }
  Xbyak::Address free_list(std::size_t size) const {
    return dword[state + offsetof(WorkerState, free) + size * sizeof(Place)];
  }
  /// Of the block whose place is in rax.
  Xbyak::Address word(std::size_t i) const { return qword[words + rax * 8 + i * sizeof(Port)]; }

  Xbyak::Address cell() const { return word(1); }

  static bool is_short(Operand operand) {
    return operand.is_constant &&
           static_cast<std::int64_t>(operand.value) == static_cast<std::int32_t>(operand.value);
  }
  bool is_in_register(Operand operand) const { return !operand.is_constant && operand.value < slots.size(); }
  Xbyak::Address stacked(Slot slot) const { return qword[rsp + (slot - slots.size()) * sizeof(Port)]; }

  void load(const Register& to, Operand from) {
    if (from.is_constant) return mov(to, from.value);
    if (!is_in_register(from)) return mov(to, stacked(from.value));
    if (slots[from.value] != to) mov(to, slots[from.value]);
  }
  const Register& held(Operand operand, const Register& scratch) {
    if (is_in_register(operand)) return slots[operand.value];
    load(scratch, operand);
    return scratch;
  }
  void store(const Xbyak::Address& to, Operand from) {
    is_short(from) ? mov(to, from.value) : mov(to, held(from, rdx));
  }
  /// `make` writes the register that it is given.
  void assign(Slot to, const auto& make) {
    make(to < slots.size() ? slots[to] : rdx);
    if (to >= slots.size()) mov(stacked(to), rdx);
  }
  void load_place(Operand port) {
    load(rax, port);
    shr(rax, 32);
  }

  /// Both have the block's place in rax.
  void allocate(std::size_t size) {
    Label& found = new_label();
    mov(eax, free_list(size));
    test(eax, eax);
    jz(rarely([=, this, &found] {
      mov(eax, size);
      call_out([](WorkerState* own, Port words_each) noexcept -> Port {
        return static_cast<Worker*>(own)->take_list(words_each);
      });
      test(eax, eax);
      jnz(found);
      stop(Stop::out_of_memory);
    }));
    L(found);
    mov(rdx, word(0));
    mov(free_list(size), edx);
  }
  void release(std::size_t size) {
    mov(edx, free_list(size));
    mov(word(0), rdx);
    mov(free_list(size), eax);
  }

  void push_pair(Operand left, Operand right) {
    store(qword[top], left);
    store(qword[top + sizeof(Port)], right);
    add(top, sizeof(Pair));
  }

  /// Passes rax, returns in rax, and keeps ecx and the slots.
  void call_out(Port (*function)(WorkerState*, Port) noexcept) {
    mov(rdx, reinterpret_cast<std::uintptr_t>(function));
    call(outside);
  }
  void stop(Stop reason) {
    mov(eax, static_cast<std::uint32_t>(reason));
    jmp(leave_code);
  }

  Label& new_label() { return labels_.emplace_back(); }
  /// The label of code that `write_rare_code` puts out of the way.
  Label& rarely(std::function<void()> write) {
    rare_.emplace_back(&new_label(), std::move(write));
    return labels_.back();
  }
  void write_rare_code() {
    for (; !rare_.empty(); rare_.pop_front()) {
      L(*rare_.front().first);
      rare_.front().second();
    }
  }

  const Register &state = rbx, &words = r15, &top = r14, &budget = r13;
  const std::array<Register, 8> slots{rsi, rdi, r8, r9, r10, r11, rbp, r12};
  Label outside, leave_code;

 private:
  std::deque<Label> labels_;
  std::deque<std::pair<Label*, std::function<void()>>> rare_;
};

}  // namespace lanewise::nets
