// The second half of `read_table`, for callers that try more than one reading of the same bytes.
#pragma once

#include "io/source.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

/// Leaves the report empty.
Table parse_source(const Source& source, const ReadOptions& options, const Context& context);

}  // namespace lanewise
