// The header of an IDX file: two zero bytes, a type, the number of axes, and their big-endian sizes.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "io/arrays.hpp"

namespace lanewise {
namespace {

struct IdxType {
  char code;
  char kind;
  std::size_t size;
};

constexpr std::array<IdxType, 6> idx_types{
    {{0x08, 'u', 1}, {0x09, 'i', 1}, {0x0B, 'i', 2}, {0x0C, 'i', 4}, {0x0D, 'f', 4}, {0x0E, 'f', 8}}};

}  // namespace

bool is_idx(std::string_view bytes) {
  return bytes.size() >= 4 && bytes[0] == 0 && bytes[1] == 0 &&
         std::ranges::count(idx_types, bytes[2], &IdxType::code) > 0;
}

ArrayLayout parse_idx_header(const Source& source) {
  const auto byte = [&](std::size_t i) -> std::size_t { return static_cast<unsigned char>(source.bytes[i]); };
  const IdxType type = *std::ranges::find(idx_types, source.bytes[2], &IdxType::code);
  ArrayLayout layout{type.kind, type.size, true, false, {}, 4 + 4 * byte(3)};
  if (source.bytes.size() < layout.data_offset) {
    throw InputError(
        fmt::format("{}: the IDX header is cut off; copy or download the file again", source.name));
  }
  for (std::size_t i = 4; i < layout.data_offset; i += 4) {
    layout.shape.push_back(byte(i) << 24 | byte(i + 1) << 16 | byte(i + 2) << 8 | byte(i + 3));
  }
  return layout;
}

}  // namespace lanewise
