// The words that hold a net's agents and wires. Free blocks of one size form lists through their first words.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "lanewise/context.hpp"
#include "nets/port.hpp"

namespace lanewise::nets {

class Heap {
 public:
  /// Only addresses are set aside at first. A `max_bytes` of 0 takes half of the machine's memory.
  explicit Heap(std::size_t max_bytes);
  ~Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;

  Port* words() const { return words_; }
  /// These two are for a time when no thread runs.
  std::size_t used() const { return used_; }
  std::size_t most_words() const { return (max_bytes_ - other_bytes_) / sizeof(Port); }
  void use_up_to(std::size_t end) { used_ = end; }

  /// A list of free blocks, or 0 if the limit is reached.
  Place take_list(std::size_t size) noexcept;
  void give_list(std::size_t size, Place first);
  /// Makes a list of the words from `first` to `end`.
  Place make_list(std::size_t size, std::size_t first, std::size_t end);
  /// Goes up as the heap grows, which asks the threads for their spare blocks.
  std::size_t growth() const { return growth_.load(std::memory_order_relaxed); }

  /// Counts memory beside the heap against the limit.
  void charge(std::size_t bytes);
  [[noreturn]] void refuse_more() const;

 private:
  std::size_t max_bytes_;
  Port* words_ = nullptr;
  std::mutex mutex_;
  std::size_t used_ = 8, other_bytes_ = 0;
  std::array<std::vector<Place>, max_ports + 1> lists_;
  alignas(64) std::atomic<std::size_t> growth_ = 0;
};

}  // namespace lanewise::nets
