// Finding room on a map for its names.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "figure/canvas.hpp"

namespace lanewise::figure {

class TagPlacer {
 public:
  TagPlacer(const Box& frame, std::span<const Point> dots);

  /// A place within the frame, clear of all earlier ones, that is near the anchor and hides few dots for a
  /// group of this many. None if there is no room nearby.
  std::optional<Box> place(Point anchor, float width, float height, std::size_t group_size);

 private:
  static constexpr int cells = 128;

  /// The nearest corner of a cell.
  std::pair<int, int> corner_at(float x, float y) const;
  float dots_under(const Box& box) const;

  Box frame_;
  /// For each corner, the dots above it and to its left.
  Matrix<std::uint32_t> dots_before_;
  std::vector<Box> taken_;
};

}  // namespace lanewise::figure
