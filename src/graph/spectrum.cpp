// The coarsest graph is solved densely. On each finer one, the vectors are copied to the merged nodes and
// smoothed. Until they settle, a Chebyshev polynomial then damps what lies above them, and Rayleigh-Ritz
// sorts them (Zhou et al., 2006).
#include "graph/spectrum.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "base/memory.hpp"
#include "blocks/coarsen.hpp"
#include "blocks/pca.hpp"
#include "blocks/product.hpp"
#include "graph/recurrence.hpp"

namespace lanewise::graph {
namespace {

constexpr std::size_t spare_vectors = 5, coarsest_nodes = 120;
/// A round should raise the lowest modes this much over those beyond the vectors; more would cost digits.
constexpr double gain_of_a_round = 20;

double volume_of(const Graph& graph) { return std::reduce(graph.masses.begin(), graph.masses.end(), 0.0); }

/// Solves stiffness x = value x gram x. `sums` are the basis's products with the constant vector of length 1;
/// moving that one below 0 keeps it apart from those of separate components.
EigenPairs solve_projected(Matrix<double> stiffness, const Matrix<double>& gram,
                           std::span<const double> sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    for (std::size_t j = 0; j < sums.size(); ++j) stiffness[i][j] -= sums[i] * sums[j];
  }
  return generalized_eigenpairs(stiffness, gram);
}

Spectrum solve_densely(const Graph& graph, std::size_t width) {
  const std::size_t n = graph.nodes();
  const double volume = volume_of(graph);
  Matrix<double> stiffness(n, n, 0.0), gram(n, n, 0.0);
  std::vector<double> sums(n);
  for (std::size_t node = 0; node < n; ++node) {
    sums[node] = gram[node][node] = graph.masses[node] / volume;
    for (const auto [to, weight] : graph[node])
      stiffness[node][node] += weight / volume, stiffness[node][to] -= weight / volume;
  }
  EigenPairs pairs = solve_projected(std::move(stiffness), gram, sums);
  pairs.values.resize(width);
  Spectrum lowest{std::move(pairs.values), {n, width}};
  for (std::size_t node = 0; node < n; ++node) std::copy_n(pairs.vectors[node], width, lowest.vectors[node]);
  return lowest;
}

/// Takes the coarsest graph's modes to ever finer ones, in two arrays that have room for the finest.
class Refiner {
 public:
  Refiner(Spectrum coarsest, std::size_t most_nodes, const Executor& executor)
      : executor_(executor),
        values_(std::move(coarsest.values)),
        vectors_(most_nodes, values_.size()),
        other_(most_nodes, values_.size()) {
    std::ranges::copy(coarsest.vectors.values(), vectors_[0]);
  }

  const std::vector<double>& values() const { return values_; }
  Spectrum take() { return {std::move(values_), std::move(vectors_)}; }

  /// `groups` are the finer graph's nodes in each of the present one's.
  void descend(Graph finer, const Groups& groups) {
    graph_ = std::move(finer), recurrence_ = Recurrence(graph_, executor_);
    ceiling_ = 2.0 * std::ranges::max(graph_.attachments(executor_));
    executor_.parallel_for(groups.size(), 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t group = begin; group < end; ++group) {
        for (const std::uint32_t node : groups[group])
          std::copy_n(vectors_[group], values_.size(), other_[node]);
      }
    });
    std::swap(vectors_, other_);
  }

  /// Copying leaves steps between merged nodes, whose energy is spread over the whole spectrum. Chebyshev's
  /// polynomials of the fourth kind take the most of that away (Lottes, 2023). Returns the share of its
  /// energy that a mode just beyond the vectors loses.
  double smooth(double most_steps) {
    const double angle = std::asin(std::sqrt(std::clamp(values_.back() / ceiling_, 1e-12, 1.0)));
    // The polynomial's first zero must stay above the vectors.
    const int steps = static_cast<int>(std::min((0.8 * std::numbers::pi / angle - 1) / 2, most_steps));
    std::vector<Blend> blends;
    for (int step = 0; step < steps; ++step) {
      const double factor = 2 * (2.0 * step + 1) / (2 * step + 3), earlier = step == 0 ? 0 : 1 - factor;
      blends.push_back({static_cast<float>(-2 * factor / ceiling_), static_cast<float>(1 - earlier),
                        static_cast<float>(earlier)});
    }
    recurrence_.run(graph_, blends, vectors_, other_, executor_);
    return 1 - std::pow(std::sin((2 * steps + 1) * angle) / (2 * steps + 1) / std::sin(angle), 2);
  }

  /// Returns the same share, which is near 1 unless the steps run out.
  double filter(std::size_t most_steps) {
    const double cut = std::clamp(values_.back(), 1e-12, 0.9 * ceiling_);
    const double middle = (ceiling_ + cut) / 2, reach = (ceiling_ - cut) / 2;
    const double steps = std::clamp(std::acosh(gain_of_a_round) / std::acosh(middle / reach), 2.0,
                                    static_cast<double>(most_steps));
    std::vector<Blend> blends;
    for (int step = 0; step < static_cast<int>(steps); ++step) {
      const double factor = (step == 0 ? 1 : 2) / reach;
      blends.push_back(
          {static_cast<float>(-factor), static_cast<float>(factor * middle), step == 0 ? 0.0F : -1.0F});
    }
    recurrence_.run(graph_, blends, vectors_, other_, executor_);
    return std::pow(std::tanh(steps * std::acosh(middle / reach)), 2);
  }

  /// Finds the values, and returns the turn that would make the vectors theirs.
  Buffer<float> measure() {
    const std::size_t width = other_.columns();
    const Matrix<double> sums = project();
    Matrix<double> stiffness(width, width), gram(width, width);
    std::copy(sums[0], sums[width], stiffness[0]);
    std::copy(sums[width], sums[2 * width], gram[0]);
    const EigenPairs pairs = solve_projected(std::move(stiffness), gram, {sums[2 * width], width});
    values_ = pairs.values;
    return {pairs.vectors.values().begin(), pairs.vectors.values().end()};
  }

  void sort() {
    const std::size_t width = other_.columns();
    const Buffer<float> turn = measure();
    executor_.parallel_for(graph_.nodes(), 1024, [&](std::size_t begin, std::size_t end) {
      std::fill(other_[begin], other_[end], 0.0F);
      add_product({vectors_[begin], end - begin, width, width, 1}, turn.data(), width, width, other_[begin],
                  width);
    });
    std::swap(vectors_, other_);
  }

 private:
  /// The vectors' products, weighted by mass, with A times them, with themselves and with the constant.
  Matrix<double> project() {
    constexpr std::size_t run = 128;
    const std::size_t width = other_.columns();
    const auto parts = executor_.map_chunks(
        graph_.nodes(), ceil_div(graph_.nodes(), 32), [&](std::size_t begin, std::size_t end) {
          Matrix<double> sums(2 * width + 1, width, 0.0);
          Matrix<float> weighted(run, width), applied(run, width), own(sums.rows(), width);
          for (std::size_t first = begin; first < end; first += run) {
            const std::size_t count = std::min(run, end - first);
            apply_laplacian(graph_, vectors_, applied[0], {1, 0, 0}, first, first + count);
            std::ranges::fill(own.values(), 0.0F);
            for (std::size_t i = 0; i < count; ++i) {
              const float mass = graph_.masses[first + i], *row = vectors_[first + i];
              float *to = weighted[i], *total = own[2 * width];
              for (std::size_t v = 0; v < width; ++v) total[v] += to[v] = mass * row[v];
            }
            const LeftFactor left{weighted[0], width, count, 1, width};
            add_product(left, applied[0], width, width, own[0], width);
            add_product(left, vectors_[first], width, width, own[width], width);
            std::ranges::transform(sums.values(), own.values(), sums[0], std::plus());
          }
          return sums;
        });
    Trace::count_bytes(std::span(graph_.edges).size_bytes() + sizeof(float) * width * graph_.nodes());
    Matrix<double> sums(2 * width + 1, width, 0.0);
    const double volume = volume_of(graph_);
    for (const Matrix<double>& part : parts)
      std::ranges::transform(sums.values(), part.values(), sums[0],
                             [&](double a, double b) { return a + b / volume; });
    return sums;
  }

  const Executor& executor_;
  Graph graph_;
  Recurrence recurrence_;
  std::vector<double> values_;
  Matrix<float> vectors_, other_;
  /// No eigenvalue is higher.
  double ceiling_ = 0;
};

void converge(Refiner& refiner, std::size_t edges, std::size_t count, Executor& executor) {
  constexpr std::size_t short_steps = 10, most_steps = 2000, most_rounds = 60;
  constexpr double tolerance = 0.03;
  // A mode that the coarse graphs lacked takes some rounds to show, which a small graph can spare.
  const std::size_t fewest_rounds = std::min<std::size_t>(1'000'000 / edges, 20);
  refiner.smooth(short_steps), refiner.measure();
  for (std::size_t round = 0; round <= most_rounds; ++round) {
    const std::vector<double> before = refiner.values();
    // A short round shows only a share of the error, so it must find that much less.
    const double share = round == 0 ? refiner.smooth(short_steps) : refiner.filter(most_steps);
    refiner.sort();
    double fall = 0;
    for (std::size_t i = 1; i <= count; ++i)
      fall = std::max(fall, (before[i] - refiner.values()[i]) / std::max(before[i], 1e-10));
    if (round >= fewest_rounds && fall < share * tolerance) return;
  }
  executor.note(fmt::format("The eigenvalues were still falling after {} rounds.", most_rounds));
}

}  // namespace

Spectrum lowest_modes(Graph graph, std::size_t components, std::size_t count, const Random& random,
                      Executor& executor) {
  const std::size_t width = round_up(std::max(count + 1, components) + spare_vectors, product_width);
  if (const std::size_t bytes = 2 * sizeof(float) * width * graph.nodes(); bytes > usable_memory()) {
    throw InputError(fmt::format(
        "{} dimensions of {} nodes need at least {:.1f} GB, and this process has {:.1f}; take fewer", count,
        graph.nodes(), static_cast<double>(bytes) / 1e9, static_cast<double>(usable_memory()) / 1e9));
  }
  std::vector<Graph> finer;
  Coarsener coarsener(std::move(graph), 1, random, executor);
  executor.timed("coarsen", [&] {
    while (std::optional<Graph> before = coarsener.step(std::max(coarsest_nodes, 3 * width), width)) {
      Trace::count_bytes(4 * std::span(before->edges).size_bytes());
      finer.push_back(std::move(*before));
    }
  });
  return executor.timed("spectrum", [&] {
    Spectrum modes = solve_densely(coarsener.graph(), std::min(width, coarsener.graph().nodes()));
    if (!finer.empty()) {
      const std::size_t edges = finer[0].edges.size();
      Refiner refiner(std::move(modes), finer[0].nodes(), executor);
      for (std::size_t level = finer.size() - 1; level > 0; --level) {
        // A coarser graph's steps cost less, and reach farther; together the levels cost a few times the
        // finest.
        const double cheaper = static_cast<double>(edges) / static_cast<double>(finer[level].edges.size());
        refiner.descend(std::move(finer[level]), coarsener.steps()[level]);
        refiner.smooth(std::min(10 * std::sqrt(cheaper), 1300.0));
        if (level > 1) refiner.sort();
      }
      refiner.descend(std::move(finer[0]), coarsener.steps()[0]);
      converge(refiner, edges, count, executor);
      modes = refiner.take();
    }
    Spectrum wanted{std::vector<double>(count), {modes.vectors.rows(), count}};
    for (std::size_t i = 0; i < count; ++i)
      wanted.values[i] = i + 1 < components ? 0 : std::max(modes.values[i + 1], 0.0);
    if (components <= count && wanted.values[components - 1] < 1e-7)
      executor.note("Eigenvalues below 1e-7 are at the limit of float32, and may be several times too high.");
    executor.parallel_for(modes.vectors.rows(), 8192, [&](std::size_t begin, std::size_t end) {
      for (std::size_t node = begin; node < end; ++node)
        std::copy_n(modes.vectors[node] + 1, count, wanted.vectors[node]);
    });
    return wanted;
  });
}

}  // namespace lanewise::graph
