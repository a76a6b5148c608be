#include "tsne/ordering.hpp"

#include <array>

#include "base/index_map.hpp"
#include "tsne/curve.hpp"

namespace lanewise {

Graph strongest_links(const Choices& choices, const Executor& executor) {
  constexpr std::size_t most_links = 4;
  const std::size_t k = choices.ids.columns(), links = std::min(k, most_links);
  std::vector<Arc> arcs(choices.rows() * links);
  executor.parallel_for(choices.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    for (auto row = static_cast<std::uint32_t>(begin); row < end; ++row) {
      // Falling, and kept so without a branch.
      std::array<std::uint64_t, most_links> best{};
      for (std::size_t j = 0; j < k; ++j) {
        const std::uint32_t id = choices.ids[row][j];
        std::uint64_t key = id < choices.rows() ? std::uint64_t{choices.shares[row][j]} << 32 | id : 0;
        for (std::uint64_t& held : best) key = std::min(key, std::exchange(held, std::max(held, key)));
      }
      for (std::size_t i = 0; i < links; ++i)
        arcs[row * links + i] = {row, static_cast<std::uint32_t>(best[i]), best[i] >> 32 > 0 ? 1.0F : 0.0F};
    }
  });
  return make_graph(choices.rows(), std::move(arcs), executor);
}

double scatter_of(const Choices& choices, std::span<const std::uint32_t> order, const Executor& executor) {
  const std::size_t k = choices.ids.columns(), run = std::min<std::size_t>(order.size(), 1 + 45'000 / k);
  const std::size_t runs = std::min<std::size_t>(16, order.size() / run);
  const double different = executor.sum(runs, 1, [&](std::size_t sample, std::size_t) {
    IndexMap seen(run * k);
    for (const std::uint32_t row : order.subspan(order.size() / runs * sample, run)) {
      for (std::size_t j = 0; j < k; ++j) seen.find_or_add(choices.ids[row][j]);
    }
    return static_cast<double>(seen.keys().size());
  });
  return different / static_cast<double>(runs * run * k);
}

std::vector<std::uint32_t> best_order(const Choices& choices, const Matrix<float>& start, bool is_laid_out,
                                      const Executor& executor) {
  std::vector<std::uint32_t> best;
  double least = INFINITY;
  const auto offer = [&](std::vector<std::uint32_t> order) {
    const double scatter = scatter_of(choices, order, executor);
    if (scatter < least) least = scatter, best = std::move(order);
  };
  offer(all_indices(choices.rows()));
  offer(hilbert_order(start, executor));
  // Below this, the copies cost less than a coarsening would.
  constexpr double little_scatter = 0.08;
  // A curve over a coarse map has followed a coarsening already.
  if (least < little_scatter || is_laid_out) return best;
  Coarsener coarsener(strongest_links(choices, executor), 3, Random(0), executor);
  while (coarsener.step(1)) {
  }
  offer(coarsener.nested_order());
  return best;
}

}  // namespace lanewise
