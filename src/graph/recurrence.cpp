#include "graph/recurrence.hpp"

#include <array>

namespace lanewise::graph {
namespace {

/// A deeper wave falls out of the cache, and leaves wider margins between the threads.
constexpr std::size_t wave_steps = 5, block_edges = 4096;

}  // namespace

Recurrence::Recurrence(const Graph& graph, const Executor& executor)
    : block_nodes_(ceil_div(block_edges * graph.nodes(), graph.edges.size() + 1)),
      lowest_(ceil_div(graph.nodes(), block_nodes_)),
      highest_(lowest_.size()) {
  executor.parallel_for(graph.nodes(), block_nodes_, [&](std::size_t begin, std::size_t end) {
    std::size_t lowest = begin, highest = begin;
    for (std::size_t e = graph.starts[begin]; e < graph.starts[end]; ++e) {
      const std::size_t to = graph.edges[e].to;
      lowest = std::min(lowest, to), highest = std::max(highest, to);
    }
    lowest_[begin / block_nodes_] = lowest / block_nodes_;
    highest_[begin / block_nodes_] = highest / block_nodes_;
  });
  std::inclusive_scan(lowest_.rbegin(), lowest_.rend(), lowest_.rbegin(), std::ranges::min);
  std::inclusive_scan(highest_.begin(), highest_.end(), highest_.begin(), std::ranges::max);
}

// A block may take a step once all its neighbours have taken the one before. They have then also read the
// values that it overwrites.
template <class Apply>
void Recurrence::run_wave(std::size_t steps, const Apply& apply, const Executor& executor) const {
  const std::size_t blocks = lowest_.size();
  std::vector<std::uint8_t> taken(blocks);
  executor.parallel_for(
      blocks, ceil_div(blocks, executor.threads()), [&](std::size_t begin, std::size_t end) {
        std::array<std::size_t, wave_steps> next{begin};
        for (std::size_t step = 1; step < steps; ++step)
          next[step] = std::ranges::lower_bound(lowest_, next[step - 1]) - lowest_.begin();
        while (next[0] < end) {
          executor.check_cancelled();
          apply(next[0], taken[next[0]]++), ++next[0];
          for (std::size_t step = 1; step < steps; ++step) {
            for (std::size_t& block = next[step]; block < end && highest_[block] < next[step - 1]; ++block)
              apply(block, taken[block]++);
          }
        }
      });
  // The margins, where the threads' shares meet.
  for (std::size_t step = 1; step < steps; ++step) {
    std::vector<std::uint32_t> due = all_indices(blocks);
    std::erase_if(due, [&](std::uint32_t block) { return taken[block] > step; });
    executor.parallel_for(due.size(), 1, [&](std::size_t i, std::size_t) { apply(due[i], step); });
  }
}

void Recurrence::run(const Graph& graph, std::span<const Blend> blends, Matrix<float>& x, Matrix<float>& y,
                     const Executor& executor) const {
  for (std::size_t first = 0; first < blends.size(); first += wave_steps) {
    const auto apply = [&](std::size_t block, std::size_t step) {
      const bool is_odd = (first + step) % 2 == 1;
      const std::size_t begin = block * block_nodes_, end = std::min(begin + block_nodes_, graph.nodes());
      apply_laplacian(graph, is_odd ? y : x, (is_odd ? x : y)[begin], blends[first + step], begin, end);
    };
    run_wave(std::min(wave_steps, blends.size() - first), apply, executor);
  }
  if (blends.size() % 2 == 1) std::swap(x, y);
  const auto values = static_cast<double>(graph.nodes() * x.columns());
  const auto edges = static_cast<double>(graph.edges.size());
  Trace::count(
      {static_cast<double>(blends.size()) * (3 * edges * static_cast<double>(x.columns()) + 5 * values),
       static_cast<double>(ceil_div(blends.size(), wave_steps)) * (8 * edges + 16 * values)});
}

}  // namespace lanewise::graph
