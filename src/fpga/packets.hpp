// What the packets of both cores share; docs/fpga.md gives them whole.
#pragma once

#include "fpga/transport.hpp"

namespace lanewise::fpga {

/// A request's first byte.
enum class Request : std::uint8_t { describe = 1, split, letters, pass, scores };

constexpr Word field(Word word, unsigned first_bit, unsigned bits) {
  return word >> first_bit & ((Word{1} << bits) - 1);
}

/// Throws an `Error` unless each reply says that this request was done.
Packets ask(Transport& core, const Packets& requests, Request answered, std::size_t replies);

/// The 32 bits in which a core gives its parameters. `work` is the request by which it names its kind.
Word describe(Transport& core, Request work);

}  // namespace lanewise::fpga
