// The order of the rows in memory. A tile of the matrix copies each position that it uses, so the best order
// is the one in which a run of rows has the fewest different neighbours.
#pragma once

#include "blocks/coarsen.hpp"
#include "tsne/affinities.hpp"

namespace lanewise {

/// Of each row's few likeliest choices.
Graph strongest_links(const Choices& choices, const Executor& executor);

/// The different neighbours for each listed one, in sample runs of rows.
double scatter_of(const Choices& choices, std::span<const std::uint32_t> order, const Executor& executor);

/// The least scattered of three: the input's, a Hilbert curve over the start, and that of a coarsening.
std::vector<std::uint32_t> best_order(const Choices& choices, const Matrix<float>& start, bool is_laid_out,
                                      const Executor& executor);

}  // namespace lanewise
