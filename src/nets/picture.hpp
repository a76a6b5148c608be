// A net in Graphviz's language.
#pragma once

#include <span>
#include <string>

#include "nets/names.hpp"

namespace lanewise::nets {

constexpr std::size_t max_drawn_nodes = 1000;

/// A cluster with all that the active pairs and the names lead to. Empty if that is more than can be drawn.
std::string draw_cluster(const NetView& view, std::span<const Pair> active, std::size_t step);

}  // namespace lanewise::nets
