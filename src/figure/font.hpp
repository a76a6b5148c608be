// Text in DejaVu Sans, which is built in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "figure/canvas.hpp"

namespace lanewise::figure {

/// Lines of text that fit a width. Sizes are ems, in pixels.
class Text {
 public:
  /// Breaks between words where it can. What `most_lines` cannot hold ends in an ellipsis.
  Text(std::string_view utf8, float size, float most_width, std::size_t most_lines = 1);

  float width() const { return width_; }
  float height() const { return static_cast<float>(lines_.size()) * leading * size_; }
  void draw(Canvas& canvas, Point top_left, std::uint32_t color) const;

 private:
  static constexpr float leading = 1.3F;

  float size_;
  float width_ = 0;
  std::vector<std::u32string> lines_;
};

/// False if the font lacks a character, or the script runs from right to left. Those are drawn as boxes.
bool can_draw(std::string_view utf8);

}  // namespace lanewise::figure
