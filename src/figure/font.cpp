#include "figure/font.hpp"

#include <algorithm>
#include <cmath>

#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#include <stb_truetype.h>

#include "io/utf8.hpp"

namespace lanewise::figure {
namespace {

const stbtt_fontinfo& face() {
  static const stbtt_fontinfo loaded = [] {
    const char* file =
#include "embedded/DejaVuSans.ttf.inc"
        ;
    stbtt_fontinfo info{};
    stbtt_InitFont(&info, reinterpret_cast<const unsigned char*>(file), 0);
    return info;
  }();
  return loaded;
}

/// Line ends and other controls become blanks.
std::u32string characters_of(std::string_view utf8) {
  std::u32string characters;
  while (!utf8.empty()) {
    const char32_t character = take_character(utf8);
    characters += character < ' ' || character == 0x7F ? U' ' : character;
  }
  return characters;
}

/// 0 is the font's box. Hebrew and Arabic get it too, as they would come out backwards.
int glyph_of(char32_t character) {
  const bool runs_leftward = character >= 0x590 && character < 0x900;
  return runs_leftward ? 0 : stbtt_FindGlyphIndex(&face(), static_cast<int>(character));
}

/// How far the pen moves after the character at this place, in ems.
float advance_at(std::u32string_view line, std::size_t place) {
  const int glyph = glyph_of(line[place]);
  int advance = 0;
  stbtt_GetGlyphHMetrics(&face(), glyph, &advance, nullptr);
  if (place + 1 < line.size())
    advance += stbtt_GetGlyphKernAdvance(&face(), glyph, glyph_of(line[place + 1]));
  return static_cast<float>(advance) * stbtt_ScaleForMappingEmToPixels(&face(), 1);
}

/// At least one character.
std::size_t count_fitting(std::u32string_view text, float ems) {
  std::size_t count = 0;
  while (count < text.size() && (ems -= advance_at(text, count)) >= 0) ++count;
  return std::max<std::size_t>(count, 1);
}

}  // namespace

Text::Text(std::string_view utf8, float size, float most_width, std::size_t most_lines) : size_(size) {
  const std::u32string all = characters_of(utf8);
  for (std::u32string_view rest = all; !rest.empty() && lines_.size() < most_lines;) {
    std::size_t count = count_fitting(rest, most_width / size);
    const bool is_cut = count < rest.size() && lines_.size() + 1 == most_lines;
    if (is_cut) {
      count = count_fitting(rest, most_width / size - advance_at(U"…", 0));
    } else if (const std::size_t blank = rest.rfind(' ', count); count < rest.size() && blank != rest.npos) {
      // A word too long for any line is cut where it stands.
      const std::u32string_view word = rest.substr(blank + 1, rest.find(' ', blank + 1) - blank - 1);
      if (blank > 0 && count_fitting(word, most_width / size) >= word.size()) count = blank;
    }
    const std::u32string& line =
        lines_.emplace_back(std::u32string(rest.substr(0, count)) + (is_cut ? U"…" : U""));
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ', count)));
    float ems = 0;
    for (std::size_t place = 0; place < line.size(); ++place) ems += advance_at(line, place);
    width_ = std::max(width_, ems * size);
  }
}

void Text::draw(Canvas& canvas, Point top_left, std::uint32_t color) const {
  const float scale = stbtt_ScaleForMappingEmToPixels(&face(), size_);
  std::vector<unsigned char> coverage;
  for (std::size_t number = 0; number < lines_.size(); ++number) {
    const std::u32string& line = lines_[number];
    const auto baseline = static_cast<int>(top_left.y + (static_cast<float>(number) * leading + 1) * size_);
    float pen = top_left.x;
    for (std::size_t place = 0; place < line.size(); pen += advance_at(line, place++) * size_) {
      const int glyph = glyph_of(line[place]), origin = static_cast<int>(std::floor(pen));
      const float shift = pen - std::floor(pen);
      int left = 0, top = 0, right = 0, bottom = 0;
      stbtt_GetGlyphBitmapBoxSubpixel(&face(), glyph, scale, scale, shift, 0, &left, &top, &right, &bottom);
      const int width = right - left, height = bottom - top;
      if (width * height == 0) continue;
      coverage.assign(static_cast<std::size_t>(width) * height, 0);
      stbtt_MakeGlyphBitmapSubpixel(&face(), coverage.data(), width, height, width, scale, scale, shift, 0,
                                    glyph);
      for (int i = 0; i < width * height; ++i)
        canvas.blend(origin + left + i % width, baseline + top + i / width, {color}, coverage[i] / 255.0F);
    }
  }
}

bool can_draw(std::string_view utf8) {
  return std::ranges::none_of(characters_of(utf8),
                              [](char32_t character) { return glyph_of(character) == 0; });
}

}  // namespace lanewise::figure
