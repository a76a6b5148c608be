// What `tsne` and `map` share.
#pragma once

#include "cli/run.hpp"
#include "lanewise/tsne.hpp"

namespace lanewise::cli {

void declare_tsne_options(Command& command, TsneOptions& options, bool takes_distances = false);

/// Says what a large run will take, before it starts.
void announce_memory(std::size_t rows, std::size_t columns, const TsneOptions& options, bool keeps_points,
                     Run& run);

}  // namespace lanewise::cli
