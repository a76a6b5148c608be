// Puts a net's statement into the heap.
#pragma once

#include "nets/language/sources.hpp"
#include "nets/names.hpp"

namespace lanewise::nets {

/// Its links become the worker's pairs, with the first on top. Names that occur once are added or retired.
void build_net(const Statement& net, Names& names, Worker& worker, Sources& sources);

}  // namespace lanewise::nets
