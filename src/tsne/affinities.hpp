// From neighbour distances to t-SNE's symmetric sparse matrix P (van der Maaten, 2014).
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "blocks/graph.hpp"
#include "blocks/neighbors.hpp"

namespace lanewise {

// NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround is a library call.
inline std::uint16_t to_share(float units) { return static_cast<std::uint16_t>(units + 0.5F); }

/// Each row's neighbours, and the probability that it picks each: a 16-bit share times the row's unit.
struct Choices {
  std::size_t rows() const { return ids.rows(); }
  float probability(std::size_t row, std::size_t j) const {
    return units[row] * static_cast<float>(shares[row][j]);
  }

  Matrix<std::uint32_t> ids;
  Matrix<std::uint16_t> shares;
  std::vector<float> units;
  /// On several ranks, an id from `rows()` on is another rank's row. These are such rows' choices of this
  /// rank's, in the order of the chosen.
  Buffer<Arc> from_outside = {};
  std::size_t rows_elsewhere = 0;
};

/// Some rows of P, whose entries sum to 1 in all. Rows are in no column order, and may leave gaps between
/// them.
struct Affinities {
  struct Entry {
    std::uint32_t column;
    float value;
  };

  std::size_t rows() const { return sizes.size(); }
  std::span<const Entry> operator[](std::size_t row) const {
    return {entries.data() + starts[row], sizes[row]};
  }

  std::vector<std::size_t> starts;
  std::vector<std::uint32_t> sizes;
  Buffer<Entry> entries;
};

/// The nearest few of each row's neighbours. Of equally near ones, the lower row goes first.
Matrix<std::uint32_t> nearest_first(const Neighbors& neighbors, std::size_t count, const Executor& executor);

/// Turns each row of squared distances into Gaussian probabilities with this perplexity. An infinite
/// distance gets 0.
void calibrate(Matrix<float>& squared_distances, double perplexity, const Executor& executor);

Choices make_choices(Neighbors neighbors, double perplexity, const Executor& executor);

/// Row order[i] becomes row i, also as a neighbour.
void renumber(Choices& choices, std::span<const std::uint32_t> order, const Executor& executor);

/// P's rows from `first` to `last`. It takes 16 bytes for each of their choices. `choosers` has, ascending,
/// at least the rows that chose one of them. An earlier call's entries, as `room`, save the clearing of new
/// pages.
Affinities make_affinities(const Choices& choices, std::size_t first, std::size_t last,
                           std::span<const std::uint32_t> choosers, const Executor& executor,
                           Buffer<Affinities::Entry> room = {});

}  // namespace lanewise
