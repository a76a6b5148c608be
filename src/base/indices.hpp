// Lists of row numbers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace lanewise {

/// Rows are numbered with 32 bits, with room for padding.
constexpr std::size_t max_rows = 2'000'000'000;

inline std::vector<std::uint32_t> all_indices(std::size_t count) {
  std::vector<std::uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// The indices of `keys`, grouped by key with a stable counting sort.
class Groups {
 public:
  Groups() = default;
  Groups(std::span<const std::uint32_t> keys, std::size_t groups)
      : starts_(groups + 2), members_(keys.size()) {
    for (const std::uint32_t key : keys) ++starts_[key + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t i = 0; i < keys.size(); ++i) members_[starts_[keys[i] + 1]++] = i;
    starts_.pop_back();
  }

  std::size_t size() const { return starts_.size() - 1; }
  /// Where a group starts in `members`; `start(size())` is the end of the last.
  std::size_t start(std::size_t group) const { return starts_[group]; }
  const std::vector<std::uint32_t>& members() const { return members_; }
  std::span<const std::uint32_t> operator[](std::size_t group) const {
    return std::span(members_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

  /// Every group, in order, cut into runs of at most `length` members.
  std::vector<std::span<const std::uint32_t>> runs(std::size_t length) const {
    std::vector<std::span<const std::uint32_t>> pieces;
    for (std::size_t g = 0; g < size(); ++g) {
      for (auto rest = (*this)[g]; !rest.empty(); rest = rest.subspan(pieces.back().size())) {
        pieces.push_back(rest.first(std::min(length, rest.size())));
      }
    }
    return pieces;
  }

  /// The keys that it was made from.
  std::vector<std::uint32_t> keys() const {
    std::vector<std::uint32_t> group_of(members_.size());
    for (std::uint32_t g = 0; g < size(); ++g) {
      for (const std::uint32_t member : (*this)[g]) group_of[member] = g;
    }
    return group_of;
  }

 private:
  std::vector<std::uint32_t> starts_{0};
  std::vector<std::uint32_t> members_;
};

}  // namespace lanewise
