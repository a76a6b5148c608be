// The parallel reader of CSV, TSV and blank-separated text.
#pragma once

#include "io/source.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

/// `text` is UTF-8. The result does not depend on `chunk_bytes`, the size of one task.
Table read_delimited(const Source& text, const ReadOptions& options, Executor& executor,
                     std::size_t chunk_bytes = 1 << 20);

/// The same rows with every column as text, for names that only look like numbers or gaps. It makes no notes.
Table read_cells_as_written(const Source& text, const ReadOptions& options, Executor& executor);

}  // namespace lanewise
