// Pairs that are dealt out to the ranks in turn, so that each gets its part of the long ones.
#pragma once

#include "base/ranks.hpp"
#include "lanewise/align.hpp"

namespace lanewise {

/// Only the first rank gets the pairs.
SignificanceResult significance(std::span<const Sequence> queries, std::span<const Sequence> subjects,
                                const SignificanceOptions& options, const Context& context, Ranks& ranks);

namespace align {

/// From each rank's own to all, in order, on the first.
void gather_pairs(std::vector<PairSignificance>& pairs, Ranks& ranks);

}  // namespace align
}  // namespace lanewise
