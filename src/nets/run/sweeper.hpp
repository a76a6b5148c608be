// Keeps long lists in the order of their addresses. If each new list cell took the block that was freed last,
// a few passes would scatter a list over the whole heap, and every step along it would miss the cache. So in
// a large heap, machine code only marks the list cells that it frees, and a chunk is used again once half of
// it is marked.
//
// Any thread may set a mark, after its last read of the block. Only the chunk's owner clears one. Such code
// runs on x86 alone, which keeps those accesses in order.
#pragma once

#include "nets/run/heap.hpp"

namespace lanewise::nets {

/// One worker's supply of blocks of two words.
class Sweeper {
 public:
  /// As `Heap::take_list`.
  Place take_list(Heap& heap, std::size_t owner) noexcept;
  std::size_t chunks() const { return chunks_.size(); }
  bool wants_marks() const { return wants_marks_; }

 private:
  /// The next chunk that has so many marks, as a list; 0 after the last.
  Place sweep_on(const Heap& heap, std::size_t fewest_marks);

  std::vector<Place> chunks_;
  /// Of this round: the next chunk, and how many were used again.
  std::size_t next_ = 0, reused_ = 0;
  /// How many new chunks to take before the next round.
  std::size_t due_ = 32;
  bool wants_marks_ = false;
};

}  // namespace lanewise::nets
