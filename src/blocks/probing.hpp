// The plan of the approximate neighbour search, and its trials on sample rows, for any device.
#pragma once

#include <cmath>
#include <span>

#include "base/buffer.hpp"

namespace lanewise::probing {

constexpr std::size_t training_rows_per_cell = 40;
constexpr int training_rounds = 5;
constexpr std::size_t trial_queries = 256;
/// Keeps the search near-linear on data with no structure; the measured recall then shows the cost.
constexpr std::size_t most_probes = 128;

/// Cells also save nothing once the neighbours are a good part of all rows.
inline bool is_worthwhile(std::size_t rows, std::size_t k) {
  return rows > std::max<std::size_t>(10'000, 40 * k);
}

inline std::size_t cell_count(std::size_t rows) {
  return std::min(rows, static_cast<std::size_t>(2 * std::sqrt(rows)));
}

/// The distances that make the cells.
inline std::size_t distances_for_cells(std::size_t rows, std::size_t cells) {
  return (training_rounds * std::min(rows, cells * training_rows_per_cell) + rows) * cells;
}

/// The fewest cells that, nearest first, hold 99% of the trial rows' true neighbours. `to_centers` has a row
/// of distances for each trial row, and `true_cells` the cells of its neighbours, row after row.
std::size_t probes_needed(const Matrix<float>& to_centers, std::size_t cells,
                          std::span<const std::uint32_t> true_cells, std::size_t most = most_probes);

/// From the trial rows' distances to their true neighbours and to those found.
double recall(const Matrix<float>& truth, const Matrix<float>& found);

}  // namespace lanewise::probing
