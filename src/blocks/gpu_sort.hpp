// Scan, sorting and grouping on a device.
#pragma once

#include "gpu/array.hpp"

namespace lanewise::gpu {

/// Replaces each value with the sum of those before it.
void scan(Indices& values);

struct Sorted {
  Indices keys;
  /// Where each came from. Equal keys keep their order.
  Indices order;
};

Sorted sort(const Indices& keys, std::uint32_t highest_key);

/// Where each key from 0 to `highest_key` starts among sorted keys, or would.
Indices starts_of(const Indices& sorted, std::size_t highest_key);

}  // namespace lanewise::gpu
