// Numbers keys in the order they are first seen. Clearing costs only what was added, so inner loops can
// reuse one map for many small sets.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lanewise {

class IndexMap {
 public:
  explicit IndexMap(std::size_t most_keys) : slots_(std::bit_ceil(2 * most_keys + 2), Slot{vacant, 0}) {}

  std::uint32_t find_or_add(std::uint32_t key) {
    Slot& slot = slots_[locate(key)];
    if (slot.key == vacant) {
      slot = {key, static_cast<std::uint32_t>(keys_.size())};
      keys_.push_back(key);
    }
    return slot.index;
  }

  /// The key's number, or the count of keys if it has none.
  std::size_t find(std::uint32_t key) const {
    const Slot& slot = slots_[locate(key)];
    return slot.key == vacant ? keys_.size() : slot.index;
  }

  const std::vector<std::uint32_t>& keys() const { return keys_; }

  void clear() {
    // Newest first, so that no key's probe sequence is broken before its turn.
    for (; !keys_.empty(); keys_.pop_back()) slots_[locate(keys_.back())].key = vacant;
  }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;
  struct Slot {
    std::uint32_t key;
    std::uint32_t index;
  };

  std::size_t locate(std::uint32_t key) const {
    std::size_t at = std::uint64_t{key * 0x9E3779B1U} * slots_.size() >> 32;
    while (slots_[at].key != key && slots_[at].key != vacant) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  std::vector<Slot> slots_;
  std::vector<std::uint32_t> keys_;
};

}  // namespace lanewise
