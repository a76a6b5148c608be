#include "tsne/multilevel.hpp"

#include <fmt/core.h>

#include "blocks/centers.hpp"
#include "blocks/coarsen.hpp"
#include "blocks/probing.hpp"
#include "tsne/affinities.hpp"
#include "tsne/descent.hpp"
#include "tsne/resources.hpp"

namespace lanewise {
namespace {

Graph graph_of_links(const Matrix<std::uint32_t>& nearest, const Executor& executor) {
  std::vector<Arc> arcs(nearest.values().size());
  for (std::size_t i = 0; i < arcs.size(); ++i)
    arcs[i] = {static_cast<std::uint32_t>(i / nearest.columns()), nearest.values()[i], 1};
  return make_graph(nearest.rows(), std::move(arcs), executor);
}

/// Draws each row towards its links. One that is far off on the map counts little, as in t-SNE itself, so
/// that no row is stranded between two clusters.
void relax(Matrix<float>& positions, const Graph& links, const Executor& executor) {
  constexpr int sweeps = 3;
  Matrix<float> next(positions.rows(), 2);
  for (int sweep = 0; sweep < sweeps; ++sweep, std::swap(positions, next)) {
    executor.parallel_for(positions.rows(), 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        float x = 0, y = 0, total = 1;
        for (const Graph::Edge& link : links[row]) {
          const float dx = positions[link.to][0] - positions[row][0],
                      dy = positions[link.to][1] - positions[row][1];
          const float weight = 1 / (1 + (dx * dx + dy * dy) / 4);
          x += weight * dx, y += weight * dy, total += weight;
        }
        next[row][0] = positions[row][0] + x / total, next[row][1] = positions[row][1] + y / total;
      }
    });
  }
}

class CoarseMap {
 public:
  CoarseMap(const Matrix<float>& points, Matrix<std::uint32_t> links, std::optional<double> perplexity,
            std::uint64_t seed, Ranks& ranks, Executor& executor)
      : random_(Random(seed).stream(3)) {
    executor.progress("coarsening", 0);
    Matrix<float> means = executor.timed("coarsen", [&] {
      links_ = graph_of_links(std::exchange(links, {}), executor);
      return merge(points, ranks.count(), executor);
    });
    TsneOptions options;
    // A wide view of the means keeps the coarse layout about as well as exaggeration would. But rows in
    // small, tight groups merge little, and that view of so many means would cost more than it saves.
    constexpr double wide_perplexity = 100;
    if (15 * ranks.sum(means.rows()) <= ranks.sum(points.rows())) options.perplexity = wide_perplexity;
    options.perplexity = perplexity.value_or(options.perplexity), options.seed = seed;
    Checkpoint none;
    result_ = embed_share(std::move(means), options, none, ranks, executor);
  }

  const TsneResult& of_means() const { return result_; }

  Matrix<float> of_rows(Executor& executor) const {
    // About the room that a mean has on its map.
    constexpr double jitter = 0.15;
    return executor.timed("coarsen", [&] {
      Matrix<float> positions(owners_.size(), 2);
      for (std::size_t row = 0; row < owners_.size(); ++row)
        std::copy_n(&result_.positions[2 * std::size_t{owners_[row]}], 2, positions[row]);
      relax(positions, links_, executor);
      const Random random = random_.stream(1);
      for (std::size_t i = 0; i < positions.values().size(); ++i)
        positions.values()[i] += static_cast<float>(jitter * random.normal(i));
      return positions;
    });
  }

 private:
  Matrix<float> merge(const Matrix<float>& points, std::size_t ranks, const Executor& executor) {
    constexpr std::size_t rows_a_mean = 30, fewest_means = 3000, sweeps = 2;
    Coarsener coarsener(links_, sweeps, random_.stream(0), executor);
    while (coarsener.step(std::max(ceil_div(fewest_means, ranks), points.rows() / rows_a_mean))) {
    }
    owners_ = coarsener.owners();
    Matrix<float> means(coarsener.graph().nodes(), points.columns());
    move_to_means(points, Groups(owners_, means.rows()), means, executor);
    Trace::count_bytes(points.values().size_bytes() + std::span(links_.edges).size_bytes());
    return means;
  }

  Random random_;
  Graph links_;
  std::vector<std::uint32_t> owners_;
  TsneResult result_;
};

}  // namespace

bool starts_from_coarse_map(std::size_t rows, const TsneOptions& options) {
  constexpr std::size_t fewest_rows = 200'000;
  return options.multilevel && rows >= fewest_rows && !options.init && !options.random_init &&
         !options.learning_rate && options.exaggeration == TsneOptions().exaggeration &&
         options.dimensions == 2 && 3 * options.perplexity >= links_a_row;
}

Matrix<float> coarse_start(const Matrix<float>& points, Matrix<std::uint32_t> links, std::uint64_t seed,
                           Ranks& ranks, Executor& executor) {
  return CoarseMap(points, std::move(links), std::nullopt, seed, ranks, executor).of_rows(executor);
}

Embedding preview(const Matrix<float>& points, TsneOptions options, std::size_t wanted_neighbors,
                  Executor& executor) {
  constexpr std::size_t probes = 6;
  Embedding found{{}, executor.timed("duplicates", [&] { return find_distinct_rows(points, executor); }), {}};
  const std::size_t count = found.distinct.firsts.size();
  if (!probing::is_worthwhile(count, links_a_row)) {
    executor.note("With so few rows the full map is as quick as a preview, so this is that.");
    options.preview = false;
    Checkpoint none;
    return embed(points, options, wanted_neighbors, none, executor);
  }
  require_tsne_memory(count, points.columns(), options, true);
  const Matrix<float> firsts =
      count < points.rows() ? take_rows(points, found.distinct.firsts) : Matrix<float>();
  const Matrix<float>& rows = count < points.rows() ? firsts : points;
  double recall = 0;
  Matrix<std::uint32_t> links = executor.timed("neighbors", [&] {
    const Neighbors near = approximate_neighbors(rows, std::max(links_a_row, wanted_neighbors),
                                                 Random(options.seed).stream(0), executor, probes);
    recall = near.recall, found.neighbors = nearest_first(near, wanted_neighbors, executor);
    return nearest_first(near, links_a_row, executor);
  });
  const CoarseMap map(rows, std::move(links), options.perplexity, options.seed, Ranks::alone(), executor);
  found.layout = map.of_means();
  found.layout.stop_reason =
      fmt::format("preview: the rows lie around {} means", map.of_means().positions.size() / 2);
  found.layout.positions = positions_of_all(map.of_rows(executor), found.distinct, 2);
  found.layout.neighbor_recall = recall;
  return found;
}

}  // namespace lanewise
