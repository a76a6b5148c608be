// For each 8-bit mask, the places of its set bits: the shuffle that packs the chosen lanes to the left.
#pragma once

#include <array>
#include <cstdint>

namespace lanewise {

inline constexpr auto pack_table = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned mask = 0; mask < 256; ++mask) {
    unsigned count = 0;
    for (std::uint8_t lane = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1U) != 0) table[mask][count++] = lane;
    }
  }
  return table;
}();

}  // namespace lanewise
