// What the assigner for many columns shares with its vector kernel.
#pragma once

#include <cstdint>

#include "kmeans/points.hpp"

namespace lanewise {

/// Directions and lists of bounds are padded to a multiple of this.
constexpr std::size_t elkan_padding = 32;

struct ElkanRows {
  /// 2^shift centres in a row share one bound.
  std::size_t shift = 0;
  /// Bounds are whole multiples of 1 / `per_unit`.
  float per_unit = 1;
  /// Each row's distance to its own centre is at most this, and to each group's others at least that.
  Buffer<float> upper;
  Matrix<std::uint16_t> lower;
  /// Empty where memory is short; then they are made as needed.
  Matrix<std::int16_t> directions;
  Buffer<float> lengths;
};

struct ElkanPass {
  const Points& points;
  const Matrix<float>& centers;
  Matrix<std::int16_t> directions;
  Buffer<float> lengths;
  /// Empty at a fresh start.
  std::span<const float> moves;
  /// What each group's bounds lose.
  Buffer<std::uint16_t> losses;
  std::uint32_t* labels;
  ElkanRows& rows;
};

/// Fills in the centres' directions and lengths.
void make_directions(ElkanPass& pass);

Work assign_by_bounds(const ElkanPass& pass, std::size_t begin, std::size_t end);

}  // namespace lanewise
