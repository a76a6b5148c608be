#include "io/records.hpp"

#include <algorithm>

namespace lanewise {

std::size_t line_at(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  for (std::size_t i = 0; i < offset; ++i) {
    const bool crlf = text[i] == '\r' && i + 1 < text.size() && text[i + 1] == '\n';
    if (is_line_end(text[i]) && !crlf) ++line;
  }
  return line;
}

std::string_view CellScanner::bare_text() {
  const char* first = at_;
  const char other_delimiter = delimiter_ == ' ' ? '\t' : delimiter_;
  at_ = std::find_if(at_, end_,
                     [&](char c) { return c == delimiter_ || c == other_delimiter || is_line_end(c); });
  const char* last = at_;
  while (last != first && is_padding(last[-1])) --last;
  return {first, last};
}

std::string_view CellScanner::quoted_text() {
  const char* opening = at_++;
  bool doubled = false;
  for (at_ = std::find(at_, end_, '"'); end_ - at_ > 1 && at_[1] == '"';
       at_ = std::find(at_ + 2, end_, '"')) {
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

std::string_view CellScanner::cell() {
  skip_padding();
  const std::string_view text = at_ != end_ && *at_ == '"' ? quoted_text() : bare_text();
  leave_cell();
  return text;
}

}  // namespace lanewise
