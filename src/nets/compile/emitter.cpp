#include "nets/compile/emitter.hpp"

#include <utility>

#include "nets/compile/slots.hpp"

namespace lanewise::nets {

std::vector<Operand> Emitter::own_ports() const {
  std::vector<Operand> ports;
  for (Slot slot = 1; slot <= arity_; ++slot) ports.push_back({false, slot});
  return ports;
}

std::vector<Operand> Emitter::unpack_partner(Kind kind, std::size_t arity) {
  std::vector<Operand> ports;
  if (arity > 0) emit(kind == list_cell_kind ? Opcode::unpack_list : Opcode::unpack, 0, {partner});
  for (std::size_t i = 0; i < arity; ++i) {
    code_.ops.back().out.push_back(values_);
    ports.push_back({false, values_++});
  }
  path_.spare = kind == list_cell_kind ? 0 : arity;
  return ports;
}

void Emitter::emit(Opcode code, std::uint32_t number, std::vector<Operand> in) {
  path_.needs.pushes += code == Opcode::push ? 1 : 0;
  code_.needs.draws = code_.needs.draws || code == Opcode::random;
  path_.needs.words += code == Opcode::wire ? wire_words : code == Opcode::node ? in.size() : 0;
  code_.ops.push_back({code, number, std::move(in)});
}

Operand Emitter::compute(Opcode code, std::uint32_t number, std::vector<Operand> in,
                         std::optional<Operand> into) {
  const bool is_known =
      code >= Opcode::add && code <= Opcode::remainder && in[0].is_constant && in[1].is_constant;
  if (is_known && (code < Opcode::divide || in[1].value != 0))
    return Operand::constant(calculate(code, in[0].value, in[1].value));
  const Operand result = into ? *into : Operand{false, values_++};
  emit(code, number, std::move(in));
  code_.ops.back().out.push_back(result.value);
  if (code == Opcode::wire && !into) wires_.insert(result.value);
  return result;
}

bool Emitter::can_lodge(const End& end) const {
  return lodges && end.type == End::Type::agent && kind_of(end.header) == list_cell_kind &&
         !end.ports[1].is_constant && wires_.contains(end.ports[1].value) &&
         !path_.lodged.contains(end.ports[1].value);
}

Operand Emitter::pack(const End& end, bool may_renew) {
  if (end.type != End::Type::agent) return end.ports[0];
  if (end.ports.empty()) return Operand::constant(end.header);
  if (can_lodge(end)) {
    path_.lodged.insert(end.ports[1].value);
    return compute(Opcode::lodge, end.header, end.ports);
  }
  if (!may_renew || end.ports.size() != path_.spare) return compute(Opcode::node, end.header, end.ports);
  path_.spare = 0;
  std::vector<Operand> in{partner};
  in.insert(in.end(), end.ports.begin(), end.ports.end());
  return compute(Opcode::renew, end.header, std::move(in));
}

void Emitter::leave(Operand port, Operand unknown) {
  const std::uint32_t otherwise = new_label(), end = new_label();
  emit(Opcode::if_not_mine, otherwise, {unknown});
  emit(Opcode::fill, 0, {unknown, port});
  emit(Opcode::jump, end);
  emit(Opcode::label, otherwise);
  emit(Opcode::push, 0, {port, unknown});
  emit(Opcode::label, end);
}

void Emitter::leave(const Joint& joint) {
  const Operand left = pack(joint.left), right = pack(joint.right);
  joint.right.type == End::Type::unknown ? leave(left, right) : emit(Opcode::push, 0, {left, right});
}

void Emitter::end_path(Opcode code, std::uint32_t number, std::vector<Operand> in) {
  if (path_.spare > 0) emit(Opcode::release, path_.spare, {partner});
  // The next own agent may have to go into memory after all.
  path_.needs.words += in.size();
  code_.needs.cover(path_.needs);
  emit(code, number, std::move(in));
}

void Emitter::go_on_with(const Joint& joint) {
  std::vector<Operand> in{pack(joint.right)};
  // Lodging costs a store, and spares a block if the partner turns out to be an open wire.
  if (can_lodge(joint.left) && joint.right.type == End::Type::unknown)
    return end_path(Opcode::join, 0, {in[0], pack(joint.left)});
  in.insert(in.end(), joint.left.ports.begin(), joint.left.ports.end());
  // Only an agent can be the own one.
  if (joint.left.type == End::Type::integer) std::swap(in[0], in[1]);
  const Opcode code = joint.left.type != End::Type::agent      ? Opcode::join
                      : joint.right.type == End::Type::integer ? Opcode::meet_integer
                                                               : Opcode::meet;
  end_path(code, joint.left.header, std::move(in));
  code_.ops.back().keeps_site = joint.left.keeps_site;
}

// Pairs run depth first, in the order of the text. But a link to an unknown port comes before them, since
// what waits there can use up new data while that is still in the cache. If nothing waits, the rule goes on
// with a pair of its own. Lists are the exception: passing on each item alone would touch every later stage
// for each, so their maker goes on, until `Worker::serve_list_readers`.
void Emitter::connect(std::vector<Joint> joints) {
  if (joints.empty()) return end_path(Opcode::done, 0, {});
  for (Joint& joint : joints) {
    const auto rank = [](const End& end) { return std::pair(end.type, -std::ssize(end.ports)); };
    if (rank(joint.right) < rank(joint.left)) std::swap(joint.left, joint.right);
  }
  const auto is_other = [&](const Joint& joint) {
    return joint.right.type != End::Type::unknown || !can_lodge(joint.left);
  };
  const auto others_end =
      std::max(std::stable_partition(joints.begin(), joints.end(), is_other), joints.begin() + 1);
  const std::vector<Joint> lists(others_end, joints.end());
  joints.erase(others_end, joints.end());
  const auto is_pair = [](const Joint& joint) { return joint.right.type != End::Type::unknown; };
  const std::size_t pairs = std::stable_partition(joints.begin(), joints.end(), is_pair) - joints.begin();
  const std::size_t first = pairs < joints.size() ? pairs : 0, second = pairs > 0 ? 0 : joints.size() - 1;
  for (std::size_t i = pairs; i-- > 1;) leave(joints[i]);
  for (std::size_t i = joints.size(); i-- > pairs + 1;) {
    if (i != second) leave(joints[i]);
  }
  for (const Joint& list : lists) leave(list);
  if (first != second) {
    const std::uint32_t otherwise = new_label();
    const Operand unknown = joints[first].right.ports[0];
    emit(Opcode::if_not_mine, otherwise, {unknown});
    branch([&] {
      emit(Opcode::fill, 0, {unknown, pack(joints[first].left)});
      go_on_with(joints[second]);
    });
    emit(Opcode::label, otherwise);
    leave(joints[second]);
  }
  go_on_with(joints[first]);
}

Code Emitter::finish() {
  assign_slots(code_, arity_, values_);
  return std::move(code_);
}

}  // namespace lanewise::nets
