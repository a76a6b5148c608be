#include "nets/compile/emitter.hpp"
#include "nets/compile/lower.hpp"

namespace lanewise::nets {
namespace {

/// An integer in a port is copied on the spot, so that the copies suit `int` patterns as the original does.
void copy_agent(Emitter& out, const std::vector<Operand>& targets, const End& original,
                std::uint32_t dup_header) {
  End first = original, second = original;
  const auto joints = [&] {
    return std::vector<Joint>{{first, End::unknown(targets[0])}, {second, End::unknown(targets[1])}};
  };
  for (std::size_t i = 0; original.type == End::Type::agent && i < original.ports.size(); ++i) {
    const Operand port = original.ports[i];
    const bool is_last = i + 1 == original.ports.size();
    const auto split = [&](std::optional<Operand> a, std::optional<Operand> b) {
      first.ports[i] = out.compute(Opcode::wire, 0, {}, a);
      second.ports[i] = out.compute(Opcode::wire, 0, {}, b);
      return End::agent(dup_header, {first.ports[i], second.ports[i]});
    };
    const std::uint32_t copied = out.new_label();
    if (is_last) {
      const bool is_tail = out.lodges && kind_of(original.header) == list_cell_kind;
      if (!is_tail) out.emit(Opcode::if_integer, copied, {port});
      out.branch([&] {
        const End dup = split({}, {});
        std::vector<Joint> all = joints();
        all.push_back({dup, End::unknown(port)});
        out.connect(std::move(all));
      });
      if (is_tail) return;
      first.ports[i] = second.ports[i] = port;
    } else {
      const Operand a = out.compute(Opcode::move, 0, {port}), b = out.compute(Opcode::move, 0, {port});
      out.emit(Opcode::if_integer, copied, {port});
      out.leave(out.pack(split(a, b), false), port);
    }
    out.emit(Opcode::label, copied);
  }
  out.connect(joints());
}

}  // namespace

Code lower_general_rule(Kind own, Kind partner, const Vocabulary& vocabulary, std::uint32_t site) {
  Emitter out(own, vocabulary.kinds[own].arity, !vocabulary.has_integer_tails);
  std::vector<Operand> ports = out.own_ports(),
                       others = out.unpack_partner(partner, vocabulary.kinds[partner].arity);
  std::vector<Joint> joints;
  if (own == partner) {
    for (std::size_t i = 0; i < ports.size(); ++i)
      joints.push_back({End::unknown(ports[i]), End::unknown(others[i])});
    out.connect(std::move(joints));
  } else if (own == eraser_kind || partner == eraser_kind) {
    for (const Operand port : own == eraser_kind ? others : ports)
      joints.push_back({End::agent(header_for(eraser_kind, site)), End::unknown(port)});
    out.connect(std::move(joints));
  } else {
    if (own != dup_kind) std::swap(ports, others);
    const End original = partner == integer_kind
                             ? End::integer(Emitter::partner)
                             : End::agent(header_for(own == dup_kind ? partner : own, site), others);
    copy_agent(out, ports, original, header_for(dup_kind, site));
  }
  return out.finish();
}

}  // namespace lanewise::nets
