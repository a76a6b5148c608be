// The best local alignment itself.
#pragma once

#include <span>

#include "align/profile.hpp"
#include "base/executor.hpp"
#include "lanewise/align.hpp"

namespace lanewise::align {

/// Of equal alignments it takes the one that ends first in the subject, then in the query; going back from
/// there it prefers a pair of letters to a gap. It leaves `identical` and `minus_strand` unset.
Alignment trace_alignment(const Profile& query, std::span<const Code> subject, const Executor& executor);

}  // namespace lanewise::align
