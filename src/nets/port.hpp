// A port is one word, and the same on every back end:
//
//   integer   its value, shifted left by 1
//   agent     the place of its ports in the heap (32 bits), its site (16), its kind (14), and the bits 01
//   wire      the place of a block of two words, of which the second is its cell (32 bits), and 3
//
// A wire's cell holds what its first end was joined to. Until then it is open: a stamp (48 bits), and 7.
//
// A list cell whose tail is a new wire lodges in that wire's block: its head takes the first word, and the
// wire's cell is its tail. So a list that is made from the front needs no wires between its items.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanewise::nets {

using Port = std::uint64_t;
using Kind = std::uint32_t;
/// In words. Nothing lies at 0.
using Place = std::uint32_t;

constexpr std::size_t max_kinds = 1 << 14, max_ports = 255, max_sites = INT16_MAX;
/// The first kinds. An integer has no kind, but a rule needs a word for it.
constexpr Kind integer_kind = 0, empty_list_kind = 1, list_cell_kind = 2, dup_kind = 3, eraser_kind = 4,
               listener_kind = 5;
constexpr std::size_t wire_words = 2;
constexpr Port wire_tag = 3, open_tag = 7;
constexpr int stamp_shift = 16;

struct Pair {
  Port left, right;
};

constexpr bool is_integer(Port port) { return (port & 1) == 0; }
constexpr bool is_agent(Port port) { return (port & 3) == 1; }
constexpr bool is_wire(Port port) { return static_cast<std::uint16_t>(port) == wire_tag; }
constexpr bool is_open(Port cell) { return static_cast<std::uint16_t>(cell) == open_tag; }

constexpr Port integer_port(std::int64_t value) { return static_cast<Port>(value) << 1; }
constexpr std::int64_t value_of(Port integer) { return static_cast<std::int64_t>(integer) >> 1; }

/// An agent without its place. A site that does not fit becomes 0, which is unknown.
constexpr std::uint32_t header_for(Kind kind, std::uint32_t site) {
  return (site <= max_sites ? site << 16 : 0) | kind << 2 | 1;
}
constexpr Kind kind_of(Port agent) { return static_cast<std::uint16_t>(agent) >> 2; }
constexpr std::uint32_t site_of(Port agent) { return static_cast<std::uint32_t>(agent) >> 16; }
constexpr Place place_of(Port port) { return static_cast<Place>(port >> 32); }
constexpr Port port_at(Place place, Port header) { return Port{place} << 32 | header; }
constexpr Place cell_place(Port wire) { return place_of(wire) + 1; }
/// From the second word of a list cell.
constexpr Port tail_of(Port list, Port word) {
  return is_open(word) ? port_at(place_of(list), wire_tag) : word;
}

}  // namespace lanewise::nets
