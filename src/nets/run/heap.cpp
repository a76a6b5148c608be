#include "nets/run/heap.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "base/memory.hpp"

namespace lanewise::nets {

constexpr std::size_t least_heap_bytes = std::size_t{1} << 20, most_heap_bytes = sizeof(Port) << 32;

Heap::Heap(std::size_t max_bytes) {
  const std::size_t machine = usable_memory();
  // A process may be allowed fewer addresses than that.
  for (max_bytes_ = std::clamp(max_bytes > 0 ? max_bytes : machine / 2, least_heap_bytes, most_heap_bytes);;
       max_bytes_ /= 2) {
    void* memory = mmap(nullptr, mapped_bytes(), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    words_ = static_cast<Port*>(memory);
    if (memory != MAP_FAILED) break;
    if (max_bytes_ <= least_heap_bytes) throw std::bad_alloc();
    is_largest_ = true;
  }
  owners_.resize(most_words() / chunk_words + 1);
  prefer_huge_pages(reinterpret_cast<char*>(words_) + least_heap_bytes,
                    max_bytes_ - std::min(max_bytes_, least_heap_bytes));
}

Heap::~Heap() { munmap(words_, mapped_bytes()); }

Place Heap::make_list(std::size_t size, std::size_t first, std::size_t end) const {
  std::size_t at = first;
  for (; at + 2 * size <= end; at += size) words_[at] = at + size;
  words_[at] = 0;
  return first;
}

void Heap::use_up_to(std::size_t end) {
  for (; used_ < end; used_ += chunk_words) owners_[used_ / chunk_words] = 0;
}

Place Heap::take_spare_list(std::size_t owner, std::size_t size) noexcept {
  const std::lock_guard lock(mutex_);
  const auto spare = lists_.find({owner, size});
  if (spare == lists_.end() || spare->second.empty()) return 0;
  const Place first = spare->second.back();
  spare->second.pop_back();
  return first;
}

Place Heap::take_list(std::size_t owner, std::size_t size) noexcept {
  const Place spare = take_spare_list(owner, size);
  return spare != 0 ? spare : take_new_list(owner, size);
}

Place Heap::take_new_list(std::size_t owner, std::size_t size) noexcept {
  std::unique_lock lock(mutex_);
  if (used_ + chunk_words > most_words()) return 0;
  const std::size_t first = std::exchange(used_, used_ + chunk_words);
  owners_[first / chunk_words] = owner;
  lock.unlock();
  return make_list(size, first == 0 ? 8 : first, first + chunk_words);
}

void Heap::give_list(std::size_t owner, std::size_t size, Place first) {
  const std::lock_guard lock(mutex_);
  lists_[{owner, size}].push_back(first);
}

void Heap::charge(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (used_ + bytes / sizeof(Port) > most_words()) refuse_more();
  other_bytes_ += bytes;
}

void Heap::refuse_more() const {
  throw HeapFull(fmt::format("the net needs more than {} MiB, and may never end; {}", max_bytes_ >> 20,
                             max_bytes_ < most_heap_bytes && !is_largest_ ? "if it does, raise --max-memory"
                                                                          : "that is the most it can have"));
}

}  // namespace lanewise::nets
