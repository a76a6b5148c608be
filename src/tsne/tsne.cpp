// t-SNE (van der Maaten and Hinton, 2008), with a reordered matrix and an automatic stop after Dikbayir,
// Shanker and Aktulga (IJCNN 2021). The order and the stop's rule are our own.
#include "lanewise/tsne.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/words.hpp"
#include "blocks/check.hpp"
#include "blocks/pca.hpp"
#include "blocks/regions.hpp"
#include "gpu/choose.hpp"
#include "tsne/affinities.hpp"
#include "tsne/descent.hpp"
#include "tsne/embed.hpp"
#include "tsne/multilevel.hpp"
#include "tsne/precomputed.hpp"
#include "tsne/resources.hpp"
#include "tsne/start.hpp"

namespace lanewise {
namespace {

/// With no more distinct rows than this on some rank, the first one makes the whole map.
constexpr double fewest_rows_a_rank = 1000;

void check_options(const TsneOptions& options, std::size_t rows, const Executor& executor) {
  const auto require = [](bool holds, std::string_view name, std::string_view range, auto value) {
    if (!holds) throw InputError(fmt::format("tsne: {} must be {}, not {}", name, range, value));
  };
  const double rate = options.learning_rate.value_or(1);
  require(options.perplexity >= 1, "perplexity", "at least 1", options.perplexity);
  require(options.iterations != 0U, "iterations", "at least 1", 0);
  require(options.max_iterations > 0, "max_iterations", "at least 1", 0);
  require(options.callback_interval > 0, "callback_interval", "at least 1", 0);
  require(options.dimensions == 1 || options.dimensions == 2, "dimensions", "1 or 2", options.dimensions);
  require(options.exaggeration >= 1 && options.exaggeration <= 1e6, "exaggeration", "from 1 to 1e6",
          options.exaggeration);
  require(rate >= 1e-9 && rate <= 1e9, "the learning rate", "from 1e-9 to 1e9", rate);
  if (options.preview && (options.precomputed || options.init || options.dimensions != 2))
    throw InputError("tsne: a preview takes neither distances nor a start, and has two dimensions");
  if (!options.init) return;
  if (options.init->rows != rows || options.init->columns != options.dimensions) {
    throw InputError(fmt::format("tsne: the start is {} x {}, but the map needs {} x {}", options.init->rows,
                                 options.init->columns, rows, options.dimensions));
  }
  check_matrix(*options.init, "tsne: start", executor);
}

/// The steps that depend on whether rows come as points or as distances.
struct Input {
  const DistinctRows& distinct;
  const Division& division;
  /// The most neighbours that a row can have.
  std::size_t most_neighbors;
  /// Returns their recall.
  std::function<double(Layout&, std::size_t k, const Random&)> give_neighbors;
  std::function<Matrix<float>(const Random&)> usual_start;
  Checkpoint& checkpoint;
  /// Called once no other function is needed any more.
  std::function<void()> release = [] {};
  /// If set, it stands in for the usual start and for exaggeration.
  std::function<Matrix<float>()> coarse_start = {};
};

double usable_perplexity(double wanted, std::size_t rows, std::size_t neighbors, Executor& executor) {
  // Below 2, rows that are each other's nearest would merge.
  const double most = std::max(neighbors > 2 ? 2.0 : 1.5, static_cast<double>(neighbors) / 3);
  if (wanted <= most) return wanted;
  executor.note(fmt::format("Perplexity {:g} is too high for {}; used {:.3g}.", wanted,
                            neighbors + 1 < rows ? fmt::format("{} neighbours a row", neighbors)
                                                 : fmt::format("{} distinct rows", rows),
                            most));
  return most;
}

Matrix<float> choose_start(const Input& input, const TsneOptions& options, Executor& executor) {
  const Random random = Random(options.seed).stream(1);
  const Division& division = input.division;
  const auto given = [&](const MatrixView& start) {
    if (division.ranks().is_alone()) return given_positions(start, input.distinct.firsts, executor);
    return take_rows(given_positions(start, all_indices(start.rows), executor), division.table_rows);
  };
  Matrix<float> start = options.init          ? given(*options.init)
                        : options.random_init ? random_positions(division.share, random)
                                              : input.usual_start(random);
  for (std::size_t row = 0; row < start.rows() && options.dimensions == 1; ++row) start[row][1] = 0;
  return start;
}

Matrix<float> place_distinct(const Input& input, const TsneOptions& options, TsneResult& result,
                             Executor& executor) {
  const Share& share = input.division.share;
  const std::size_t rows = share.all;
  if (rows < 3) {
    result.stop_reason = "trivial: " + counted(rows, "distinct row");
    executor.note("With fewer than 3 distinct rows there is nothing to lay out.");
    input.release();
    Matrix<float> positions(rows, 2, 0.0F);
    positions[rows - 1][0] = static_cast<float>(rows - 1);
    return positions;
  }
  const std::size_t most_neighbors = std::min(rows - 1, input.most_neighbors);
  const double perplexity = usable_perplexity(options.perplexity, rows, most_neighbors, executor);
  const std::size_t k = std::min(most_neighbors, static_cast<std::size_t>(3 * perplexity));
  const auto layout = executor.device() != nullptr ? make_gpu_layout(rows, executor)
                                                   : make_cpu_layout(input.division, executor);
  result.neighbor_recall = executor.timed(
      "neighbors", [&] { return input.give_neighbors(*layout, k, Random(options.seed).stream(0)); });
  if (result.neighbor_recall < 0.9) {
    executor.note(
        fmt::format("The search found about {:.0f}% of each row's true neighbours, as the rows have "
                    "little structure; fewer principal components would raise that.",
                    100 * result.neighbor_recall));
  }
  const std::size_t list_bytes = share.count * k * (sizeof(std::uint32_t) + sizeof(float));
  executor.timed("affinities",
                 [&] { layout->weigh_neighbors(perplexity), Trace::count_bytes(2 * list_bytes); });
  layout->place(input.coarse_start ? input.coarse_start() : executor.timed("start", [&] {
    Trace::count_bytes(2 * sizeof(float) * share.count);
    return choose_start(input, options, executor);
  }));
  input.release();
  optimize(*layout, input.coarse_start != nullptr, input.distinct, share, options, input.checkpoint, result,
           executor);
  result.kl_divergence = executor.timed("divergence", [&] {
    Trace::count_bytes(list_bytes);
    return layout->divergence();
  });
  return layout->positions();
}

// Copies would crowd out each other's real neighbours and then be torn apart, so each is placed once.
TsneResult place_all(const Input& input, const TsneOptions& options, Executor& executor) {
  const std::size_t rows = input.division.ranks().sum(input.distinct.place.size()),
                    copies = rows - input.division.share.all;
  if (copies > 0) {
    executor.note(
        fmt::format("{} of the {} rows repeat an earlier row and share its place on the map.", copies, rows));
  }
  TsneResult result;
  result.positions =
      positions_of_all(place_distinct(input, options, result, executor), input.distinct, options.dimensions);
  if (!std::ranges::all_of(result.positions, [](float value) { return std::isfinite(value); })) {
    throw Error("tsne: the map diverged; please report this with the data");
  }
  return result;
}

/// `release` tells the caller that `all` is no longer needed. On several ranks, `route` has brought it here.
Embedding embed_points(const Matrix<float>& all, const TsneOptions& options, std::size_t wanted_neighbors,
                       Checkpoint& checkpoint, const std::function<void()>& release, const Route* route,
                       Executor& executor) {
  DistinctRows distinct = executor.timed("duplicates", [&] { return find_distinct_rows(all, executor); });
  if (executor.device() == nullptr)
    require_tsne_memory(distinct.firsts.size(), all.columns(), options, wanted_neighbors > 0);
  const Division division = route != nullptr ? Division(distinct, *route) : Division(distinct.firsts.size());
  const bool has_copies = distinct.firsts.size() < all.rows();
  Matrix<float> firsts = has_copies ? take_rows(all, distinct.firsts) : Matrix<float>();
  if (has_copies) release();
  const Matrix<float>& points = has_copies ? firsts : all;
  const std::size_t listed = std::min(wanted_neighbors, points.rows() - 1);
  Matrix<std::uint32_t> neighbors(points.rows(), 0);
  const bool is_multilevel = starts_from_coarse_map(division.share.all, options);
  Matrix<std::uint32_t> links;
  const auto give_neighbors = [&](Layout& layout, std::size_t k, const Random& random) {
    const double recall = layout.find_neighbors(points, k, random);
    if (listed > 0 && listed <= k) neighbors = layout.nearest_neighbors(listed);
    if (is_multilevel) links = layout.nearest_neighbors(links_a_row);
    return recall;
  };
  const auto start = [&](const Random& random) {
    return starting_positions(points, random, executor, division.ranks());
  };
  const std::function from_means = [&] {
    return coarse_start(points, std::move(links), options.seed, division.ranks(), executor);
  };
  const auto finish_with_points = [&] {
    // At a low perplexity, t-SNE's own search is for too few.
    if (neighbors.columns() < listed) {
      neighbors = executor.timed("neighbors", [&] {
        return nearest_first(find_neighbors(points, listed, Random(options.seed).stream(0), executor), listed,
                             executor);
      });
    }
    firsts = {}, release();
  };
  TsneResult layout = place_all({distinct, division, division.share.all, give_neighbors, start, checkpoint,
                                 finish_with_points, is_multilevel ? from_means : nullptr},
                                options, executor);
  return {std::move(layout), std::move(distinct), std::move(neighbors)};
}

TsneResult embed_distances(const DataView& distances, const TsneOptions& options, Checkpoint& checkpoint,
                           Executor& executor) {
  const DistinctRows distinct = executor.timed("duplicates", [&] {
    check_distances(distances, distances.rows(), executor);
    return find_coincident_rows(distances, executor);
  });
  if (executor.device() == nullptr) require_tsne_memory(distinct.firsts.size(), 0, options, false);
  Neighbors neighbors;
  const auto give_neighbors = [&](Layout& layout, std::size_t k, const Random&) {
    neighbors = nearest_others(distances, distinct, k, executor);
    layout.take_neighbors(neighbors);
    return neighbors.recall;
  };
  const auto start = [&](const Random& random) {
    return starting_positions(std::exchange(neighbors, {}), random, executor);
  };
  return place_all(
      {distinct, Division(distinct.firsts.size()), most_listed(distances), give_neighbors, start, checkpoint},
      options, executor);
}

}  // namespace

Embedding embed(const Matrix<float>& points, const TsneOptions& options, std::size_t wanted_neighbors,
                Checkpoint& checkpoint, Executor& executor) {
  if (options.precomputed || options.dimensions != 2)
    throw InputError("map: it takes no precomputed distances, and has two dimensions; `tsne` can do both");
  check_options(options, points.rows(), executor);
  if (options.preview) return preview(points, options, wanted_neighbors, executor);
  return embed_points(
      points, options, wanted_neighbors, checkpoint, [] {}, nullptr, executor);
}

TsneResult embed_share(Matrix<float> points, const TsneOptions& options, Checkpoint& checkpoint, Ranks& ranks,
                       Executor& executor) {
  const auto embed_here = [&](const Route* route) {
    return embed_points(
               points, options, 0, checkpoint, [&] { points = {}; }, route, executor)
        .layout;
  };
  if (ranks.is_alone()) return embed_here(nullptr);
  bool is_too_small = false;
  const Route route = executor.timed("divide", [&] {
    const Share share = Share::of_own(points.rows(), ranks);
    Route by_region(ranks_by_region(points, share, Random(options.seed).stream(4), executor), ranks);
    points = by_region.forward(std::move(points));
    const auto distinct = static_cast<double>(find_distinct_rows(points, executor).firsts.size());
    is_too_small = ranks.any(distinct <= std::max(fewest_rows_a_rank, 3 * options.perplexity));
    if (!is_too_small) return by_region;
    Route to_first(std::vector<std::uint32_t>(share.count), ranks);
    points = to_first.forward(by_region.back(std::move(points)));
    return to_first;
  });
  TsneResult result = !is_too_small      ? embed_here(&route)
                      : ranks.is_first() ? embed_here(nullptr)
                                         : TsneResult();
  const Matrix<float> home =
      route.back(Matrix<float>({result.positions.begin(), result.positions.end()}, options.dimensions));
  result.positions.assign(home.values().begin(), home.values().end());
  return result;
}

TsneResult tsne(const DataView& data, const TsneOptions& options, const Context& context) {
  return tsne(data, options, context, Ranks::alone());
}

TsneResult tsne(const DataView& data, const TsneOptions& options, const Context& context, Ranks& ranks) {
  if (!ranks.is_alone()) gpu::require_cpu(context, "t-SNE on several ranks");
  TsneResult result;
  gpu::run_on_device(
      context, ranks.is_alone() && data.rows() >= fewest_rows_for_gpu_layout, [&](Executor& executor) {
        check_options(options, data.rows(), executor);
        const Share share = Share::of_all(data.rows(), ranks);
        if (!options.precomputed) executor.timed("pca", [&] { check_matrix(data, share, "tsne", executor); });
        Checkpoint checkpoint = open_tsne_checkpoint(data, options, ranks, executor);
        if (options.precomputed) {
          result = embed_distances(data, options, checkpoint, executor);
        } else {
          Matrix<float> points = executor.timed("pca", [&] {
            return reduce_columns(
                NormalizedRows::of_share(data, share, options.metric == Metric::cosine, executor),
                options.pca, executor);
          });
          result = options.preview ? preview(points, options, 0, executor).layout
                                   : embed_share(std::move(points), options, checkpoint, ranks, executor);
        }
        if (!ranks.is_alone()) {
          const Buffer<float> all = ranks.gather_at_first(result.positions);
          result.positions.assign(all.begin(), all.end());
        }
        result.report = executor.report();
      });
  return result;
}

}  // namespace lanewise
