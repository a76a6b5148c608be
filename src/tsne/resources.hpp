// What a long run takes, and where it keeps its progress.
#pragma once

#include "io/checkpoint.hpp"
#include "lanewise/tsne.hpp"

namespace lanewise {

/// The CPU's peak in bytes, beyond the input. `map` keeps the reduced rows to the end.
double tsne_memory(std::size_t rows, std::size_t columns, const TsneOptions& options, bool keeps_points);

/// Throws an `InputError` with a remedy if that will not fit.
void require_tsne_memory(std::size_t rows, std::size_t columns, const TsneOptions& options,
                         bool keeps_points);

Checkpoint open_tsne_checkpoint(const DataView& data, const TsneOptions& options, Ranks& ranks,
                                Executor& executor);

}  // namespace lanewise
