// Which queries meet which subjects.
#pragma once

#include <cstddef>
#include <span>

#include "lanewise/align.hpp"

namespace lanewise::align {

constexpr std::size_t max_pairs = 20'000'000;
constexpr std::size_t max_shuffles = 10'000'000;
/// The product of a pair's lengths.
constexpr double max_area = 1e12;

class PairList {
 public:
  /// Throws past the limits.
  PairList(std::span<const Sequence> queries, std::span<const Sequence> subjects, bool paired);

  std::size_t size() const { return paired_ ? queries_.size() : queries_.size() * subjects_.size(); }
  std::size_t query_index(std::size_t pair) const { return paired_ ? pair : pair / subjects_.size(); }
  std::size_t subject_index(std::size_t pair) const { return pair % subjects_.size(); }
  const Sequence& query(std::size_t pair) const { return queries_[query_index(pair)]; }
  const Sequence& subject(std::size_t pair) const { return subjects_[subject_index(pair)]; }
  double area(std::size_t pair) const {
    return static_cast<double>(query(pair).letters.size()) *
           static_cast<double>(subject(pair).letters.size());
  }
  double total_area() const { return total_area_; }

 private:
  std::span<const Sequence> queries_, subjects_;
  bool paired_;
  double total_area_ = 0;
};

}  // namespace lanewise::align
