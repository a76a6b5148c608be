// Writes one rule's code, and chooses the order in which its links are made.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "nets/compile/code.hpp"

namespace lanewise::nets {

/// One end of a link: an agent that is not yet in memory, an integer, or a port that may be anything.
struct End {
  enum class Type { agent, integer, unknown } type;
  std::vector<Operand> ports;
  std::uint32_t header = 0;
  bool keeps_site = false;

  static End agent(std::uint32_t header, std::vector<Operand> ports = {}) {
    return {Type::agent, std::move(ports), header};
  }
  static End integer(Operand value) { return {Type::integer, {value}}; }
  static End unknown(Operand port) { return {Type::unknown, {port}}; }
};

struct Joint {
  End left, right;
};

class Emitter {
 public:
  Emitter(Kind own, std::size_t arity, bool may_lodge)
      : lodges(may_lodge), arity_(arity), values_(arity + 1) {
    code_.own = own;
  }

  const bool lodges;
  static constexpr Operand partner{false, 0};
  std::vector<Operand> own_ports() const;
  /// Its memory then serves for the first new agent of its size.
  std::vector<Operand> unpack_partner(Kind kind, std::size_t arity);

  void emit(Opcode code, std::uint32_t number = 0, std::vector<Operand> in = {});
  /// Returns the op's result, which is a new value unless `into` is given.
  Operand compute(Opcode code, std::uint32_t number, std::vector<Operand> in,
                  std::optional<Operand> into = {});
  std::uint32_t new_label() { return code_.labels++; }

  Operand pack(const End& end, bool may_renew = true);
  /// Makes a link without following it: into the wire if that is mine, and else as a pair for later.
  void leave(Operand port, Operand unknown);
  /// Makes these links, and ends the path.
  void connect(std::vector<Joint> joints);

  /// Runs `write` for a path that ends, after which the code goes on as it stood.
  void branch(const auto& write) {
    const Path before = path_;
    write();
    path_ = before;
  }

  Code finish();

 private:
  struct Path {
    /// The size of the partner's memory, while that is unused.
    std::size_t spare = 0;
    Needs needs;
    /// The wires in which a list cell lodges.
    std::set<Port> lodged;
  };

  bool can_lodge(const End& end) const;
  void leave(const Joint& joint);
  void go_on_with(const Joint& joint);
  void end_path(Opcode code, std::uint32_t number, std::vector<Operand> in);

  Code code_;
  std::size_t arity_;
  Slot values_;
  Path path_;
  /// The values that are sure to be new wires.
  std::set<Port> wires_;
};

}  // namespace lanewise::nets
