// The kernels' types and functions, and the CPU's vector forms of their steps.
#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "sim/kernel_words.hpp"

namespace lanewise::sim {

#include "sim/md/md.cl"

/// Places in the order of their cells.
struct Cells {
  /// Returns where each came from. Within a cell, they keep their order.
  std::vector<uint> sort(std::span<const uint4> unsorted, const Rules& rules);

  Buffer<uint4> places;
  std::vector<uint> starts;
};

/// Of some atoms, one after another: four times each neighbour's index. A list is filled up to whole vectors
/// with the atom itself.
struct NearLists {
  Buffer<uint> entries;
  std::vector<std::size_t> ends;
};

/// Those within the rules' reach of the atoms from `begin` to `end`.
void list_near(const Cells& cells, const Rules& rules, std::size_t begin, std::size_t end, NearLists& lists);

/// The arrays have room for a multiple of four atoms, and so does a range but the last.
struct AtomRange {
  uint4* places;
  float4 *velocities, *forces;
  const uint4* anchors;
  std::size_t begin, end;
};

/// Half a kick, and a drift with the thermostat in its middle. Returns NEEDS_LISTS and IS_TOO_FAST.
uint move_atoms(const AtomRange& atoms, const Rules& rules, ulong key);
/// Also adds `kick` times the force to the velocity.
void sum_forces(const AtomRange& atoms, const Rules& rules, const NearLists& lists, float kick);

}  // namespace lanewise::sim
