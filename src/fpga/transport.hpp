// All that a driver needs of a core's connection. The simulator implements it, and so would a board.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "lanewise/context.hpp"

namespace lanewise::fpga {

using Word = std::uint64_t;

/// Packets one after another, each a whole number of beats.
struct Packets {
  Buffer<Word> words;
  std::vector<std::size_t> ends;

  /// Its words are unset, and move when another is added.
  std::span<Word> add(std::size_t count) {
    ends.push_back(words.size() + count);
    words.resize(ends.back());
    return std::span(words).last(count);
  }
  void clear() { words.clear(), ends.clear(); }

  std::size_t start(std::size_t i) const { return i == 0 ? 0 : ends[i - 1]; }
  std::span<Word> operator[](std::size_t i) { return std::span(words).first(ends[i]).subspan(start(i)); }
  std::span<const Word> operator[](std::size_t i) const {
    return std::span(words).first(ends[i]).subspan(start(i));
  }
};

class Transport {
 public:
  virtual ~Transport() = default;

  virtual std::size_t beat_words() const = 0;
  /// Sends the requests while it collects this many replies.
  virtual Packets exchange(const Packets& requests, std::size_t replies) = 0;
  virtual CoreUse use() const = 0;
};

}  // namespace lanewise::fpga
