// What the assigner for few columns and many centres shares with its vector kernel.
#pragma once

#include <array>

#include "kmeans/points.hpp"

namespace lanewise {

constexpr std::size_t center_groups = 8;

struct CenterGroups {
  /// The centre in each place; each group has the same number of places, and may leave its last ones empty.
  std::vector<std::uint32_t> centers;
  std::array<std::size_t, center_groups> sizes;
  /// For each centre.
  std::vector<std::uint8_t> group_of;

  std::size_t first_place(std::size_t group) const { return group * (centers.size() / center_groups); }
};

struct YinyangPass {
  const Points& points;
  const Matrix<float>& centers;
  const CenterGroups& groups;
  std::array<Matrix<float>, center_groups> tiles;
  /// What a row of each cluster loses of each gap; empty at a fresh start.
  Matrix<float> losses;
  std::uint32_t* labels;
  /// The high halves of floats.
  Matrix<std::uint16_t>& gaps;
};

Work assign_by_groups(const YinyangPass& pass, std::size_t begin, std::size_t end);

}  // namespace lanewise
