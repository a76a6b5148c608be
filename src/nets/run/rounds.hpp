// How parallel a net is: in which round each interaction would happen if every active pair fired at once. The
// run itself stays depth first; each pair and each filled wire only carries the round that it became ready
// in.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "nets/port.hpp"

namespace lanewise::nets {

class Rounds {
 public:
  void pushed() { of_pairs_.push_back(now_); }
  void popped() {
    now_ = of_pairs_.back();
    of_pairs_.pop_back();
  }
  void filled(Place cell) {
    if (cell >= of_cells_.size()) of_cells_.resize(cell + std::size_t{1});
    of_cells_[cell] = now_;
  }
  void taken(Place cell) { now_ = std::max(now_, of_cells_[cell]); }
  void start_net() { now_ = count; }

  void interacted() {
    while (now_ / width >= most_spans) widen();
    if (now_ / width >= interactions.size()) interactions.resize(now_ / width + 1);
    ++interactions[now_ / width];
    count = std::max(count, ++now_);
  }
  void allocated() { peak_nodes = std::max(peak_nodes, ++nodes); }

  /// For each span of `width` rounds.
  std::vector<std::uint64_t> interactions;
  std::uint64_t width = 1, count = 0, nodes = 0, peak_nodes = 0;

 private:
  static constexpr std::size_t most_spans = 1024;

  void widen() {
    interactions.resize(most_spans);
    for (std::size_t i = 0; i < most_spans / 2; ++i)
      interactions[i] = interactions[2 * i] + interactions[2 * i + 1];
    interactions.resize(most_spans / 2);
    width *= 2;
  }

  std::uint64_t now_ = 0;
  std::vector<std::uint64_t> of_pairs_, of_cells_;
};

}  // namespace lanewise::nets
