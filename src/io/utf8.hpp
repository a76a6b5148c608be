// Stepping through UTF-8.
#pragma once

#include <algorithm>
#include <bit>
#include <string_view>

namespace lanewise {

constexpr bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

inline std::size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

/// The text is not empty. Broken bytes give the replacement character.
inline char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t wanted = std::countl_one(lead);
  char32_t character = lead & (0x7F >> wanted);
  std::size_t taken = 1;
  for (; taken < std::min(wanted, text.size()) && continues_character(text[taken]); ++taken)
    character = character << 6 | (text[taken] & 0x3F);
  text.remove_prefix(taken);
  return wanted == 0 || (wanted == taken && taken > 1 && character <= 0x10FFFF) ? character : U'\uFFFD';
}

}  // namespace lanewise
