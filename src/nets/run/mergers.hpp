// A Merger listens on two lists at once, which no rule can do. So it waits until nothing else is left to do,
// and then passes on what has arrived. That needs no atomics, and gives one order on every back end.
#pragma once

#include "nets/run/referee.hpp"

namespace lanewise::nets {

/// Leaves the new pairs with the worker.
void advance_mergers(Referee& referee, Worker& worker);

}  // namespace lanewise::nets
