#include "nets/compile/slots.hpp"

#include <numeric>
#include <set>

namespace lanewise::nets {
namespace {

bool ends_path(Opcode code) { return code >= Opcode::meet; }
bool jumps(Opcode code) { return code >= Opcode::jump && code <= Opcode::if_not_mine; }

/// As if all at once. `spare` is above every slot in use.
void append_moves(std::vector<Operand> from, Slot spare, std::vector<Op>& ops) {
  const auto is_placed = [&](Slot to) { return from[to] == Operand{false, to}; };
  for (Slot waiting = 0; waiting < from.size();) {
    bool has_moved = false;
    for (Slot to = waiting; to < from.size(); ++to) {
      if (is_placed(to) || std::ranges::count(from, Operand{false, to}) > 0) continue;
      ops.push_back({Opcode::move, 0, {std::exchange(from[to], {false, to})}, {to}});
      has_moved = true;
    }
    while (waiting < from.size() && is_placed(waiting)) ++waiting;
    if (has_moved || waiting == from.size()) continue;
    // Only cycles are left.
    ops.push_back({Opcode::move, 0, {{false, waiting}}, {spare}});
    std::ranges::replace(from, Operand{false, waiting}, Operand{false, spare});
  }
}

class SlotAssigner {
 public:
  SlotAssigner(Code& code, std::size_t values)
      : code_(code),
        slot_of_(values),
        wanted_(values, none),
        born_at_(values, none),
        live_at_(code.labels),
        dying_(code.ops.size()) {}

  void assign(std::size_t arity) {
    std::iota(slot_of_.begin(), slot_of_.begin() + static_cast<std::ptrdiff_t>(arity) + 1, 0);
    count_ = arity + 1;
    keep_only(find_lives());
    std::vector<Op> ops;
    for (std::size_t at = 0; at < code_.ops.size(); ++at) {
      Op& op = code_.ops[at];
      if (op.code == Opcode::label) keep_only(live_at_[op.number]);
      rewrite(op, at);
      if (ends_path(op.code)) {
        count_ = std::max<Slot>(count_, op.in.size());
        append_moves(std::exchange(op.in, {}), count_, ops);
      }
      if (op.code != Opcode::move || op.in[0] != Operand{false, op.out[0]}) ops.push_back(std::move(op));
    }
    std::vector<std::size_t> label_at(code_.labels);
    for (std::size_t at = ops.size(); at-- > 0;) {
      if (ops[at].code == Opcode::label) label_at[ops[at].number] = at;
      if (jumps(ops[at].code)) ops[at].skip = label_at[ops[at].number] - at;
    }
    code_.ops = std::move(ops);
    code_.needs.slots = std::max<std::size_t>(count_ + 1, 2);
  }

 private:
  static constexpr Slot none = UINT32_MAX;

  /// Goes backward, and returns what lives at the start. Writing a value again does not start a new life.
  std::set<Slot> find_lives() {
    for (std::size_t at = code_.ops.size(); at-- > 0;) {
      for (const Slot value : code_.ops[at].out) born_at_[value] = at;
    }
    std::set<Slot> live;
    for (std::size_t at = code_.ops.size(); at-- > 0;) {
      const Op& op = code_.ops[at];
      if (op.code == Opcode::label) live_at_[op.number] = live;
      if (ends_path(op.code) || op.code == Opcode::jump) live.clear();
      if (jumps(op.code)) live.insert(live_at_[op.number].begin(), live_at_[op.number].end());
      for (const Slot value : op.out) {
        if (live.insert(value).second) dying_[at].push_back(value);
        if (born_at_[value] == at) live.erase(value);
      }
      for (Slot i = 0; i < op.in.size(); ++i) {
        if (op.in[i].is_constant) continue;
        if (live.insert(op.in[i].value).second) dying_[at].push_back(op.in[i].value);
        if (ends_path(op.code)) wanted_[op.in[i].value] = i;
      }
    }
    return live;
  }

  void keep_only(const std::set<Slot>& live) {
    free_.clear();
    for (Slot slot = 0; slot < count_; ++slot) free_.insert(free_.end(), slot);
    for (const Slot value : live) free_.erase(slot_of_[value]);
  }

  void rewrite(Op& op, std::size_t at) {
    for (Operand& operand : op.in) {
      if (!operand.is_constant) operand.value = slot_of_[operand.value];
    }
    const auto release = [&](bool is_new) {
      for (const Slot value : dying_[at]) {
        if ((born_at_[value] == at) == is_new) free_.insert(slot_of_[value]);
      }
    };
    release(false);
    for (Slot& value : op.out) {
      if (born_at_[value] == at) slot_of_[value] = take_slot(wanted_[value]);
      value = slot_of_[value];
    }
    release(true);
  }

  Slot take_slot(Slot wanted) {
    for (; free_.empty() || (wanted != none && count_ <= wanted); ++count_) free_.insert(count_);
    return free_.extract(free_.contains(wanted) ? wanted : *free_.begin()).value();
  }

  Code& code_;
  /// By value.
  std::vector<Slot> slot_of_, wanted_, born_at_;
  /// By label, and by op.
  std::vector<std::set<Slot>> live_at_;
  std::vector<std::vector<Slot>> dying_;
  std::set<Slot> free_;
  Slot count_ = 0;
};

}  // namespace

void assign_slots(Code& code, std::size_t arity, std::size_t values) {
  SlotAssigner(code, values).assign(arity);
}

}  // namespace lanewise::nets
