// The page's bulk data: one deflated stream, written as base 85. kit/unpack.js reads it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lanewise::page {

/// Whole numbers, stored as all their lowest bytes, then all the next, and deflated apart from any others.
struct Piece {
  std::size_t count = 0;
  std::size_t planes = 0;
  std::string deflated = {};

  std::size_t size() const { return count * planes; }
};

Piece pack_wholes(std::span<const std::uint64_t> values);
/// Looks only for runs of one byte, which is far quicker and suits all but text.
Piece pack_bytes(std::string_view bytes);
Piece pack_text(std::string_view text);

class Archive {
 public:
  /// Returns where the piece starts, once all is inflated.
  std::size_t add(const Piece& piece);

  std::size_t size() const { return size_; }
  std::size_t deflated_size() const { return stream_.size(); }

  /// The letters are '(' to '|', with '~' for '<', so that none can end a script element.
  void append_letters(std::string& text) const;

 private:
  static constexpr std::string_view last_block{"\x03\x00", 2};

  std::string stream_{last_block};
  std::size_t size_ = 0;
};

}  // namespace lanewise::page
