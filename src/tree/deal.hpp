// Parting a sorted list between a node's two sides.
#pragma once

#include "tree/sorted.hpp"

namespace lanewise {

/// Keeps their order. Each side needs room for all, and one may be where they are now or before it.
/// Returns how many went right.
std::size_t deal(std::span<const Entry> entries, const std::uint8_t* went_right, Entry* left, Entry* right);

}  // namespace lanewise
