// Phrases that many messages share.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace lanewise {

/// "1 row", "2 rows".
inline std::string counted(std::size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

/// Why something stored by a later release is refused.
inline std::string unknown_format(std::string_view what, const auto& found, const auto& newest) {
  return fmt::format("{} has format version {}, and this lanewise reads up to {}; upgrade lanewise", what,
                     found, newest);
}

}  // namespace lanewise
