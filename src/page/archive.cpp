#include "page/archive.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <new>

#include "base/executor.hpp"

namespace lanewise::page {
namespace {

/// The blocks end on a whole byte and none is marked as the last, so any other blocks can follow them.
std::string deflate_blocks(std::string_view bytes, int strategy) {
  constexpr std::size_t most_at_once = 1 << 24;
  constexpr int level = 4, headerless_window = -15, memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, headerless_window, memory_level, strategy) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> closer(&stream, deflateEnd);
  std::string blocks;
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), most_at_once))) {
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = std::min(bytes.size(), most_at_once);
    stream.avail_out = deflateBound(&stream, stream.avail_in) + 64;
    blocks.resize(blocks.size() + stream.avail_out);
    stream.next_out = reinterpret_cast<Bytef*>(blocks.data() + blocks.size() - stream.avail_out);
    deflate(&stream, Z_SYNC_FLUSH);
    blocks.resize(blocks.size() - stream.avail_out);
  }
  blocks.shrink_to_fit();
  return blocks;
}

}  // namespace

Piece pack_wholes(std::span<const std::uint64_t> values) {
  const std::uint64_t largest = values.empty() ? 0 : std::ranges::max(values);
  Piece piece{values.size(), ceil_div(std::bit_width(largest), 8)};
  std::string bytes(values.size(), 0);
  for (std::size_t plane = 0; plane < piece.planes; ++plane) {
    std::ranges::transform(values, bytes.begin(),
                           [=](std::uint64_t value) { return static_cast<char>(value >> (8 * plane)); });
    piece.deflated += deflate_blocks(bytes, Z_RLE);
  }
  return piece;
}

Piece pack_bytes(std::string_view bytes) { return {bytes.size(), 1, deflate_blocks(bytes, Z_RLE)}; }

Piece pack_text(std::string_view text) { return {text.size(), 1, deflate_blocks(text, Z_DEFAULT_STRATEGY)}; }

std::size_t Archive::add(const Piece& piece) {
  stream_.insert(stream_.size() - last_block.size(), piece.deflated);
  return std::exchange(size_, size_ + piece.size());
}

void Archive::append_letters(std::string& text) const {
  const std::size_t words = ceil_div(stream_.size(), 4);
  text.resize(text.size() + 5 * words);
  char* letters = text.data() + text.size() - 5 * words;
  for (std::size_t at = 0; at < stream_.size(); at += 4, letters += 5) {
    std::uint32_t word = 0;
    for (std::size_t i = 0; i < std::min<std::size_t>(4, stream_.size() - at); ++i)
      word |= std::uint32_t{static_cast<std::uint8_t>(stream_[at + i])} << (8 * i);
    for (int place = 4; place >= 0; --place, word /= 85) {
      const auto letter = static_cast<char>('(' + word % 85);
      letters[place] = letter == '<' ? '~' : letter;
    }
  }
}

}  // namespace lanewise::page
