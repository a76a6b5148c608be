#include "nets/run/sweeper.hpp"

#include <cstring>
#include <utility>

namespace lanewise::nets {
namespace {

constexpr std::size_t blocks_a_chunk = Heap::chunk_words / 2;
/// A megabyte. Less than that stays in the caches, in whatever order.
constexpr std::size_t chunks_for_marks = 64;

Place list_of_marked(const Heap& heap, Place chunk, std::size_t fewest_marks) {
  std::uint8_t* const marks = heap.marks() + chunk / 2;
  Port* const words = heap.words();
  std::uint16_t count = 0;
  for (std::size_t block = 0; block < blocks_a_chunk; ++block) count += marks[block];
  if (count < fewest_marks) return 0;
  if (count == blocks_a_chunk) {
    std::memset(marks, 0, blocks_a_chunk);
    return heap.make_list(2, chunk, chunk + Heap::chunk_words);
  }
  // Listing them first saves a branch that nothing predicts.
  std::uint16_t marked[blocks_a_chunk];
  std::size_t found = 0;
  for (std::size_t block = 0; block < blocks_a_chunk; ++block) marked[found] = block, found += marks[block];
  Place first = 0;
  while (found > 0) {
    const std::uint16_t block = marked[--found];
    marks[block] = 0;
    words[chunk + 2 * block] = std::exchange(first, chunk + 2 * block);
  }
  return first;
}

}  // namespace

Place Sweeper::sweep_on(const Heap& heap, std::size_t fewest_marks) {
  while (next_ < chunks_.size()) {
    if (const Place list = list_of_marked(heap, chunks_[next_++], fewest_marks); list != 0)
      return ++reused_, list;
  }
  return 0;
}

Place Sweeper::take_list(Heap& heap, std::size_t owner) noexcept {
  if (const Place spare = heap.take_spare_list(owner, 2); spare != 0) return spare;
  while (due_ == 0) {
    if (const Place list = sweep_on(heap, blocks_a_chunk / 2); list != 0) return list;
    // A round that yields little lets the heap grow, so that sweeping stays a fixed share of the work.
    const std::size_t enough = chunks_.size() / 8;
    due_ = enough - std::min(enough, reused_);
    next_ = reused_ = 0;
  }
  const Place fresh = heap.take_new_list(owner, 2);
  if (fresh == 0) {
    wants_marks_ = false;
    if (const Place list = sweep_on(heap, 1); list != 0) return list;
    next_ = 0;
    return sweep_on(heap, 1);
  }
  --due_;
  chunks_.push_back(fresh / Heap::chunk_words * Heap::chunk_words);
  // Order costs room, so it is given up well before the limit.
  wants_marks_ = chunks_.size() >= chunks_for_marks && fresh < heap.limit_words() / 16;
  return fresh;
}

}  // namespace lanewise::nets
