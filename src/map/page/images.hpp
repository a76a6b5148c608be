// Thumbnails, for a table whose rows are images. map/images.js reads them.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/executor.hpp"
#include "lanewise/table.hpp"
#include "page/archive.hpp"

namespace lanewise::page {

struct ImageShape {
  std::size_t height = 0, width = 0, channels = 1;

  std::size_t size() const { return height * width * channels; }
};

/// A run of columns that holds an image line by line, with a pixel's channels side by side.
struct PixelColumns {
  std::size_t first = 0;
  ImageShape shape;

  bool contains(std::size_t column) const { return column >= first && column < first + shape.size(); }
};

/// By their names: pixel_R_C, pixel_R_C_K, RxC, or pixelN with a square count.
std::optional<PixelColumns> find_pixels(const Table& table);

struct Thumbnails {
  ImageShape shape;
  /// 256 with a byte to a value, or 8 with half a byte, the lower half first. Each image starts a new byte.
  std::size_t shades = 256;
  std::vector<Piece> pieces = {};
};

/// Many or large images lose shades, then shrink. Returns none if they would be too small to make out.
std::optional<Thumbnails> make_thumbnails(const Table& table, const PixelColumns& pixels,
                                          const Executor& executor);

}  // namespace lanewise::page
