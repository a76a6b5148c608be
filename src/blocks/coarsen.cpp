#include "blocks/coarsen.hpp"

#include <Eigen/Core>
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

/// A node's values of the test vectors.
using Values = Eigen::Array<float, test_vectors, 1>;

template <class Float>
auto values_at(Float* vectors, std::size_t node) {
  using Mapped = std::conditional_t<std::is_const_v<Float>, const Values, Values>;
  return Eigen::Map<Mapped, Eigen::Aligned16>(vectors + node * test_vectors);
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
      float *from = vectors_[0], *into = next[0];
      for (std::size_t node = begin; node < end; ++node) {
        Values sum = Values::Zero();
        float degree = 0;
        for (const auto [to, weight] : graph_[node]) sum += weight * values_at(from, to), degree += weight;
        const float own = degree > 0 ? 1.0F / 3 : 1, others = degree > 0 ? 2 / (3 * degree) : 0;
        values_at(into, node) = own * values_at(from, node) + others * sum;
      }
    });
  }
}

Groups Coarsener::match(std::size_t fewest, std::span<const std::uint32_t> spared) const {
  constexpr std::uint8_t largest_group = 3;
  // What a merger would take from the vectors, for the weight that it would hide.
  Buffer<float> costs(graph_.edges.size());
  executor_.parallel_for(graph_.nodes(), 4096, [&](std::size_t begin, std::size_t end) {
    const float *vectors = vectors_[0], *masses = graph_.masses.data();
    for (std::size_t node = begin; node < end; ++node) {
      const std::span<const Graph::Edge> edges = graph_[node];
      const Values own = values_at(vectors, node);
      float heaviest = 0, *cost = costs.data() + graph_.starts[node];
      for (const Graph::Edge& edge : edges) heaviest = std::max(heaviest, edge.weight);
      for (const auto [to, weight] : edges) {
        const float gap = (own - values_at(vectors, to)).square().sum();
        // The low eigenvectors may jump at a weak edge, however little the vectors show of that.
        *cost++ = 16 * weight < heaviest ? INFINITY : std::min(gap * (masses[to] / weight), 1e30F);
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
  Matrix<float> means(groups.size(), test_vectors);
  executor_.parallel_for(groups.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t group = begin; group < end; ++group) {
      Values mean = Values::Zero();
      for (const std::uint32_t node : groups[group])
        mean += graph_.masses[node] / coarse.masses[group] * values_at(vectors_[0], node);
      values_at(means[0], group) = mean;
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
