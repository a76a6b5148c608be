// Steps of the Laplacian, each from the two before. One at a time, they would stream both arrays from memory.
// So several follow each other through the graph as a wave, as closely as its edges allow.
#pragma once

#include "graph/laplacian.hpp"

namespace lanewise::graph {

class Recurrence {
 public:
  Recurrence() = default;
  Recurrence(const Graph& graph, const Executor& executor);

  /// As if it applied each blend to all of that graph, and swapped x and y after each.
  void run(const Graph& graph, std::span<const Blend> blends, Matrix<float>& x, Matrix<float>& y,
           const Executor& executor) const;

 private:
  template <class Apply>
  void run_wave(std::size_t steps, const Apply& apply, const Executor& executor) const;

  std::size_t block_nodes_ = 1;
  /// Each block's edges end within these blocks. Both lists ascend.
  std::vector<std::size_t> lowest_, highest_;
};

}  // namespace lanewise::graph
