#include "blocks/coarsen.hpp"

#include <array>
#include <cmath>

namespace lanewise {
namespace {

constexpr std::size_t test_vectors = 8;
constexpr std::uint32_t nobody = UINT32_MAX;

/// Those whose edges are the least share of their mass, if that is far below the usual.
std::vector<std::uint32_t> loosest_nodes(const Graph& graph, std::size_t most, const Executor& executor) {
  if (most == 0) return {};
  const Buffer<float> shares = graph.attachments(executor);
  const double usual =
      std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(shares.size());
  std::vector<std::uint32_t> loose;
  for (std::uint32_t node = 0; node < graph.nodes(); ++node) {
    if (4 * shares[node] < usual) loose.push_back(node);
  }
  std::ranges::stable_sort(loose, {}, [&](std::uint32_t node) { return shares[node]; });
  loose.resize(std::min(most, loose.size()));
  return loose;
}

/// Summed in pairs, so that it vectorises.
float squared_gap(const float* a, const float* b) {
  constexpr std::size_t half = test_vectors / 2;
  std::array<float, half> sums;
  for (std::size_t v = 0; v < half; ++v) {
    const float low = a[v] - b[v], high = a[v + half] - b[v + half];
    sums[v] = low * low + high * high;
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

}  // namespace

Coarsener::Coarsener(Graph graph, std::size_t sweeps, const Random& random, const Executor& executor)
    : graph_(std::move(graph)), sweeps_(sweeps), executor_(executor), vectors_(graph_.nodes(), test_vectors) {
  executor.parallel_for(graph_.nodes(), 8192, [&](std::size_t begin, std::size_t end) {
    for (std::size_t node = begin; node < end; ++node) {
      const std::uint64_t bits = random.bits(node);
      for (std::size_t v = 0; v < test_vectors; ++v)
        vectors_[node][v] = static_cast<float>(bits >> 8 * v & 255) - 127.5F;
    }
  });
}

// Each node moves two thirds of the way to its neighbours' mean, which damps the roughest modes most.
void Coarsener::smooth(std::size_t sweeps) {
  Matrix<float> next(graph_.nodes(), test_vectors);
  for (std::size_t sweep = 0; sweep < sweeps; ++sweep, std::swap(vectors_, next)) {
    executor_.parallel_for(graph_.nodes(), 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t node = begin; node < end; ++node) {
        std::array<float, test_vectors> sum{};
        float degree = 0;
        for (const auto [to, weight] : graph_[node]) {
          const float* other = vectors_.values().data() + to * test_vectors;
          for (std::size_t v = 0; v < test_vectors; ++v) sum[v] += weight * other[v];
          degree += weight;
        }
        const float own = degree > 0 ? 1.0F / 3 : 1, others = degree > 0 ? 2 / (3 * degree) : 0;
        for (std::size_t v = 0; v < test_vectors; ++v)
          next[node][v] = own * vectors_[node][v] + others * sum[v];
      }
    });
  }
}

Groups Coarsener::match(std::size_t fewest, std::span<const std::uint32_t> spared) const {
  constexpr std::uint8_t largest_group = 3;
  // What a merger would take from the vectors, for the weight that it would hide.
  Buffer<float> costs(graph_.edges.size());
  executor_.parallel_for(graph_.nodes(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t node = begin; node < end; ++node) {
      float heaviest = 0;
      for (const Graph::Edge& edge : graph_[node]) heaviest = std::max(heaviest, edge.weight);
      for (std::size_t e = graph_.starts[node]; e < graph_.starts[node + 1]; ++e) {
        const auto [to, weight] = graph_.edges[e];
        const float gap = squared_gap(vectors_[node], vectors_[to]);
        // The low eigenvectors may jump at a weak edge, however little the vectors show of that.
        costs[e] = 16 * weight < heaviest ? INFINITY : std::min(gap * (graph_.masses[to] / weight), 1e30F);
      }
    }
  });

  std::vector<std::uint32_t> group_of(graph_.nodes(), nobody), waiting_at(graph_.nodes(), nobody);
  std::vector<std::uint8_t> sizes;
  for (const std::uint32_t node : spared) group_of[node] = sizes.size(), sizes.push_back(largest_group);
  std::size_t left = graph_.nodes();
  for (std::uint32_t node = 0; node < graph_.nodes(); ++node) {
    if (group_of[node] != nobody) continue;
    std::uint32_t best = nobody, best_open = nobody;
    float least = 1e31F, least_open = least;
    for (std::size_t e = graph_.starts[node]; e < graph_.starts[node + 1] && left > fewest; ++e) {
      const std::uint32_t to = graph_.edges[e].to, group = group_of[to];
      // A third member must fit much better than a second would.
      const float cost = group == nobody ? costs[e] : 4 * costs[e];
      if (costs[e] <= least) least = costs[e], best = to;
      if (cost <= least_open && (group == nobody || sizes[group] < largest_group))
        least_open = cost, best_open = to;
    }
    // Where all neighbours are taken, as around a hub, those that share the best one pair up.
    if (best_open == nobody && best != nobody) {
      best_open = std::exchange(waiting_at[best], waiting_at[best] == nobody ? node : nobody);
      if (best_open != nobody && sizes[group_of[best_open]] == largest_group) best_open = nobody;
    }
    if (best_open == nobody || group_of[best_open] == nobody) {
      group_of[best_open == nobody ? node : best_open] = sizes.size();
      sizes.push_back(1);
    }
    if (best_open != nobody) ++sizes[group_of[node] = group_of[best_open]], --left;
  }
  return {group_of, sizes.size()};
}

std::optional<Graph> Coarsener::step(std::size_t fewest, std::size_t spared) {
  if (graph_.nodes() <= fewest || graph_.edges.empty()) return std::nullopt;
  smooth(steps_.empty() ? 2 * sweeps_ : sweeps_);
  Groups groups = match(fewest, loosest_nodes(graph_, spared, executor_));
  if (groups.size() == graph_.nodes()) return std::nullopt;
  Graph coarse = contract(graph_, groups, executor_);
  Matrix<float> means(groups.size(), test_vectors, 0.0F);
  executor_.parallel_for(groups.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t group = begin; group < end; ++group) {
      for (const std::uint32_t node : groups[group]) {
        const float share = graph_.masses[node] / coarse.masses[group];
        for (std::size_t v = 0; v < test_vectors; ++v) means[group][v] += share * vectors_[node][v];
      }
    }
  });
  vectors_ = std::move(means);
  steps_.push_back(std::move(groups));
  return std::exchange(graph_, std::move(coarse));
}

std::vector<std::uint32_t> Coarsener::owners() const {
  std::vector<std::uint32_t> owners = all_indices(graph_.nodes());
  for (auto groups = steps_.rbegin(); groups != steps_.rend(); ++groups) {
    std::vector<std::uint32_t> finer = groups->keys();
    for (std::uint32_t& owner : finer) owner = owners[owner];
    owners = std::move(finer);
  }
  return owners;
}

std::vector<std::uint32_t> Coarsener::nested_order() const {
  std::vector<std::uint32_t> order = all_indices(graph_.nodes());
  for (auto groups = steps_.rbegin(); groups != steps_.rend(); ++groups) {
    std::vector<std::uint32_t> finer;
    finer.reserve(groups->members().size());
    for (const std::uint32_t group : order)
      finer.insert(finer.end(), (*groups)[group].begin(), (*groups)[group].end());
    order = std::move(finer);
  }
  return order;
}

}  // namespace lanewise
