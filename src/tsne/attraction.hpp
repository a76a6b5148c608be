// The pull of each point's neighbours: the sum over j of p_ij (y_i - y_j) / (1 + |y_i - y_j|^2).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tsne/affinities.hpp"

namespace lanewise {

/// A run of rows with a list of the columns that they use, so that an entry needs only a 16-bit place in
/// that list, and a 16-bit share of its row's largest value. The better the order, the shorter the list.
struct AttractionTile {
  static constexpr std::size_t group_size = 8;
  static constexpr std::size_t prefetch_groups = 96;
  struct Group {
    std::uint16_t places[group_size];
    std::uint16_t weights[group_size];
  };
  struct Row {
    std::uint32_t groups;
    float unit;
  };

  std::size_t first_row = 0;
  std::vector<Row> rows;
  std::vector<std::uint32_t> columns;
  /// Followed by one empty group, for the kernel to read ahead into.
  std::span<Group> groups;
  /// What does not fit of a row so long that it has the tile to itself.
  std::vector<Affinities::Entry> overflow;
};

/// P in its one lasting form, at about 4 bytes an entry.
class Attraction {
 public:
  Attraction() = default;
  Attraction(const Choices& choices, const Executor& executor);

  /// Both have an x and a y for each row; the positions also for any rows of other ranks.
  void compute(const Matrix<float>& positions, Matrix<float>& pull, const Executor& executor) const;

  const std::vector<AttractionTile>& tiles() const { return tiles_; }
  std::size_t entries() const { return entries_; }

 private:
  void add_rows(const Affinities& p, std::size_t first_row, std::size_t stretch_groups,
                const Executor& executor);

  std::vector<AttractionTile> tiles_;
  std::vector<Buffer<AttractionTile::Group>> blocks_;
  std::size_t entries_ = 0;
};

}  // namespace lanewise
