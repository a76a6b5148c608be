// The measure behind the automatic stop: how much of what a viewer sees around a point has stood still.
// It is a share of neighbours, so it means the same at any number of rows and any scale of map.
#pragma once

#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "tsne/layout.hpp"

namespace lanewise {

class Stillness {
 public:
  Stillness(std::size_t rows, std::size_t neighbors, const Random& random);

  /// The share of some fixed sample rows' map neighbours that they also had at the last call; 0 at the first.
  double measure(Layout& layout);

  std::size_t neighbors() const { return neighbors_; }
  /// For checkpoints: what the last call found, or nothing.
  std::vector<std::uint32_t>& last_found() { return before_; }
  std::size_t size_of_found() const { return watched_.size() * neighbors_; }

 private:
  std::vector<std::uint32_t> crowd_;
  std::vector<std::uint32_t> watched_;
  std::size_t neighbors_;
  std::vector<std::uint32_t> before_;
};

}  // namespace lanewise
