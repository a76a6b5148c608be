// The fast path for cutting text: where every cell ends, for a run of rows that hold nothing unusual.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/buffer.hpp"
#include "io/records.hpp"

namespace lanewise {

/// How many lines that are not empty start in [begin, end).
std::size_t count_lines(std::string_view text, std::size_t begin, std::size_t end);

/// In a plain row, quotes only enclose whole cells, some cell is filled, and any cells past the table's
/// width are empty. `CellScanner` reads such a row alike, and all other rows too.
class PlainRows {
 public:
  PlainRows(char delimiter, std::size_t width, std::deque<std::string>& spill)
      : delimiter_(delimiter), width_(width), spill_(spill) {}

  /// Takes the leading plain rows of those that end by `limit`; a record starts at `offset`.
  std::size_t index(std::string_view text, std::size_t offset, std::size_t limit);

  /// The offsets below count from here.
  const char* base() const { return base_; }
  const std::uint32_t* begins(std::size_t row) const { return begins_.data() + row * stride_; }
  const std::uint32_t* ends(std::size_t row) const { return ends_.data() + row * stride_; }
  /// The cells in a row, with the empty ones past the width.
  std::size_t stride() const { return stride_; }

  /// Without its quotes or the blanks around it.
  std::string_view cell(std::uint32_t begin, std::uint32_t end) const {
    if (has_doubled_quotes_ && base_[begin] == '"')
      return CellScanner({base_, end}, begin, delimiter_, spill_).cell();
    return cell_in_text(begin, end);
  }

  bool has_doubled_quotes() const { return has_doubled_quotes_; }
  /// The same for a cell without doubled quotes. Over 60 bytes of the text follow it.
  [[gnu::always_inline]] std::string_view cell_in_text(std::uint32_t begin, std::uint32_t end) const {
    // Where only some cells have quotes, a branch on them would be mispredicted.
    const std::size_t quotes = base_[begin] == '"' ? 1 : 0;
    const char *first = base_ + begin, *last = base_ + end;
    if (static_cast<unsigned char>(*first) <= ' ' || static_cast<unsigned char>(last[-1]) <= ' ') {
      while (first < last && is_blank(*first)) ++first;
      while (first < last && is_blank(last[-1])) --last;
    }
    return {first + quotes, last - quotes};
  }

  /// Narrows a cell's range likewise, where `cell` then still reads the same.
  void unwrap(std::uint32_t& begin, std::uint32_t& end) const {
    if (base_[begin] == '"' && (has_doubled_quotes_ || end - begin == 2)) return;
    const std::string_view text = cell(begin, end);
    begin = static_cast<std::uint32_t>(text.data() - base_);
    end = begin + static_cast<std::uint32_t>(text.size());
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  char delimiter_;
  std::size_t width_;
  std::deque<std::string>& spill_;
  bool has_doubled_quotes_ = false;
  std::size_t stride_ = 0;
  const char* base_ = nullptr;
  Buffer<std::uint32_t> begins_, ends_;
};

}  // namespace lanewise
