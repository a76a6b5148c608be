// A chart's shapes, which can be saved as SVG or as PNG.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "figure/canvas.hpp"

namespace lanewise::figure {

struct Bar {
  Box box;
  Paint paint;
};

struct Dot {
  Point middle;
  float radius;
  Paint paint;
};

struct Path {
  std::vector<Point> points;
  float thickness;
  Paint paint;
};

enum class Anchor { start, middle, end };

/// One line. `at` lies halfway up it.
struct Label {
  std::string text;
  Point at;
  Anchor anchor = Anchor::start;
  std::uint32_t color = 0x222233;
  float size = 12;
};

struct Drawing {
  float width = 0, height = 0;
  /// Later ones cover earlier ones.
  std::vector<std::variant<Bar, Dot, Path, Label>> shapes;

  /// PNG if the path ends so, and else SVG.
  std::string bytes_for(const std::string& path) const;
  std::string svg() const;
  /// With two pixels for each unit.
  std::string png() const;
};

}  // namespace lanewise::figure
