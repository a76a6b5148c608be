// Pixels, and the smooth-edged shapes that a figure is made of.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::figure {

struct Point {
  float x = 0, y = 0;
};

struct Box {
  float left = 0, top = 0, width = 0, height = 0;

  float right() const { return left + width; }
  float bottom() const { return top + height; }
  Point middle() const { return {left + width / 2, top + height / 2}; }
  Box grown(float by) const { return {left - by, top - by, width + 2 * by, height + 2 * by}; }
  bool meets(const Box& other) const {
    return left < other.right() && other.left < right() && top < other.bottom() && other.top < bottom();
  }
};

struct Paint {
  /// 0xRRGGBB.
  std::uint32_t color = 0;
  float opacity = 1;
};

/// White at first. It grows downward to hold what is drawn, and drops what falls off its other sides.
class Canvas {
 public:
  explicit Canvas(int width) : width_(width) {}

  void blend(int x, int y, Paint paint, float coverage);
  void disc(Point middle, float radius, Paint paint);
  void rounded_box(const Box& box, float radius, Paint paint);
  void outline(const Box& box, float radius, float thickness, Paint paint);
  void line(Point from, Point to, float thickness, Paint paint);

  /// The top `height` rows, as a PNG file.
  std::string png(int height);

 private:
  /// `outside` gives a point's signed distance from the shape, which lies within `bounds`.
  void fill(const Box& bounds, Paint paint, const auto& outside);
  void reach(int height);

  int width_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace lanewise::figure
