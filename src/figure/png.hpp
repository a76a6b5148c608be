// The PNG file format.
#pragma once

#include <cstdint>
#include <string>

namespace lanewise::figure {

/// From rows of red, green and blue bytes.
std::string encode_png(const std::uint8_t* pixels, int width, int height);

}  // namespace lanewise::figure
