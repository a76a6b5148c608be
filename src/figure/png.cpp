#include "figure/png.hpp"

#include <zlib.h>

#include <cstdlib>
#include <mutex>
#include <new>

namespace lanewise::figure {
namespace {

/// zlib is faster than stb's own deflate, and packs tighter. stb frees the result.
unsigned char* deflate_for_stb(const unsigned char* bytes, int size, int* packed_size, int /*quality*/) {
  constexpr int level = 4;
  uLongf room = compressBound(size);
  auto* packed = static_cast<unsigned char*>(std::malloc(room));
  if (packed != nullptr && compress2(packed, &room, bytes, size, level) == Z_OK) {
    *packed_size = static_cast<int>(room);
    return packed;
  }
  std::free(packed);
  return nullptr;
}

}  // namespace
}  // namespace lanewise::figure

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS lanewise::figure::deflate_for_stb
#include <stb_image_write.h>

namespace lanewise::figure {

std::string encode_png(const std::uint8_t* pixels, int width, int height) {
  // Flat colours pack best unfiltered, and stb would try all five filters on each row.
  static std::once_flag configured;
  std::call_once(configured, [] { stbi_write_force_png_filter = 0; });
  std::string file;
  const auto append = [](void* target, void* bytes, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(bytes), size);
  };
  if (stbi_write_png_to_func(append, &file, width, height, 3, pixels, 0) == 0) throw std::bad_alloc();
  return file;
}

}  // namespace lanewise::figure
