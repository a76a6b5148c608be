// The words that hold a net's agents and wires. Free blocks of one size form lists through their first words.
// Each chunk belongs to one worker, so that threads do not write to the same cache lines.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "base/buffer.hpp"
#include "lanewise/context.hpp"
#include "nets/port.hpp"

namespace lanewise::nets {

class HeapFull : public InputError {
 public:
  using InputError::InputError;
};

class Heap {
 public:
  /// Only addresses are set aside at first. A `max_bytes` of 0 takes half of the machine's memory.
  explicit Heap(std::size_t max_bytes);
  ~Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  static constexpr std::size_t chunk_words = 2048;

  Port* words() const { return words_; }
  /// A byte for every two words, at first 0; see sweeper.hpp.
  std::uint8_t* marks() const { return reinterpret_cast<std::uint8_t*>(words_) + max_bytes_; }
  std::size_t limit_words() const { return max_bytes_ / sizeof(Port); }
  /// These two are for a time when no thread runs.
  std::size_t used() const { return used_; }
  std::size_t most_words() const {
    return (max_bytes_ - other_bytes_) / sizeof(Port) / chunk_words * chunk_words;
  }
  /// What is new goes to worker 0.
  void use_up_to(std::size_t end);
  std::size_t owner_of(Place place) const { return owners_[place / chunk_words]; }

  /// A list of free blocks, or 0 if the limit is reached.
  Place take_list(std::size_t owner, std::size_t size) noexcept;
  /// The same, but only from blocks that have been given back.
  Place take_spare_list(std::size_t owner, std::size_t size) noexcept;
  /// The same, from a new chunk.
  Place take_new_list(std::size_t owner, std::size_t size) noexcept;
  /// Of the words from `first` to `end`.
  Place make_list(std::size_t size, std::size_t first, std::size_t end) const;
  void give_list(std::size_t owner, std::size_t size, Place first);

  /// Counts memory beside the heap against the limit.
  void charge(std::size_t bytes);
  [[noreturn]] void refuse_more() const;

 private:
  std::size_t mapped_bytes() const { return max_bytes_ + max_bytes_ / 16; }

  std::size_t max_bytes_;
  /// No more could be had, whatever is asked for.
  bool is_largest_ = false;
  Port* words_ = nullptr;
  std::mutex mutex_;
  std::size_t used_ = 0, other_bytes_ = 0;
  Buffer<std::uint16_t> owners_;
  /// By owner and size.
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Place>> lists_;
};

}  // namespace lanewise::nets
