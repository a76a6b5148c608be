#include "io/records.hpp"

#include <cstring>

namespace lanewise {

std::size_t line_at(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  for (std::size_t i = 0; i < offset; ++i) {
    const bool crlf = text[i] == '\r' && i + 1 < text.size() && text[i + 1] == '\n';
    if (is_line_end(text[i]) && !crlf) ++line;
  }
  return line;
}

std::string_view CellScanner::quoted_text() {
  const char* opening = at_++;
  const auto next_quote = [&](const char* from) {
    const void* found = std::memchr(from, '"', end_ - from);
    return found != nullptr ? static_cast<const char*>(found) : end_;
  };
  bool doubled = false;
  for (at_ = next_quote(at_); end_ - at_ > 1 && at_[1] == '"'; at_ = next_quote(at_ + 2)) {
    doubled = true;
  }
  if (at_ == end_) {
    unclosed_ = true;
    return {};
  }
  const std::string_view inside(opening + 1, at_++);
  // Text after the closing quote shows that the quotes were part of the cell: "Bob" Smith.
  if (!bare_text().empty()) {
    at_ = opening;
    return bare_text();
  }
  if (!doubled) return inside;
  std::string& plain = spill_.emplace_back();
  for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) plain += inside[i];
  return plain;
}

}  // namespace lanewise
