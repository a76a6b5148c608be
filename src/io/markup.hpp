// Users' text inside HTML or SVG.
#pragma once

#include <string>
#include <string_view>

namespace lanewise {

/// Control characters, which XML forbids, become blanks.
inline std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += c == '<'   ? "&lt;"
               : c == '>' ? "&gt;"
               : c == '&' ? "&amp;"
                          : std::string(1, static_cast<unsigned char>(c) < ' ' ? ' ' : c);
  }
  return escaped;
}

}  // namespace lanewise
