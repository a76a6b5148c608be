// New rows on a finished map: each finds its neighbours among the map's rows, and then its own best place.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/statistics.hpp"
#include "base/view.hpp"
#include "blocks/check.hpp"
#include "blocks/pca.hpp"
#include "gpu/choose.hpp"
#include "lanewise/tsne.hpp"
#include "tsne/affinities.hpp"
#include "tsne/placement.hpp"
#include "tsne/precomputed.hpp"

namespace lanewise {

/// What finds the neighbours of rows that come as points.
struct IndexedReference {
  Projection projection;
  NeighborIndex index;
  /// No sampled row of the reference has a neighbour farther than this, squared.
  float longest_tie = 0;
};

namespace {

// The map already has its shape, so a new row needs fewer neighbours than the map's rows did.
constexpr double placing_perplexity = 20;

Matrix<float> load_map(const MatrixView& positions, const Executor& executor) {
  constexpr double farthest = 1e6;
  check_matrix(positions, "tsne: map", executor);
  if (positions.columns > 2)
    throw InputError(fmt::format("tsne: the map has {} columns; it must have 1 or 2", positions.columns));
  Matrix<float> xy(positions.rows, 2, 0.0F);
  for (std::size_t row = 0; row < positions.rows; ++row) {
    for (std::size_t axis = 0; axis < positions.columns; ++axis) {
      const double value = value_at(positions, row, axis);
      if (std::abs(value) > farthest) {
        throw InputError(
            fmt::format("tsne: row {} of the map (counting from 1) lies at {:g}; give the positions as t-SNE "
                        "made them",
                        row + 1, value));
      }
      xy[row][axis] = static_cast<float>(value);
    }
  }
  return xy;
}

/// Whether these rows lie much nearer on the map to their nearest neighbours than to any other row.
bool map_keeps_neighbors(const Matrix<float>& xy, std::span<const std::uint32_t> rows,
                         const Neighbors& near) {
  const auto apart = [&](std::size_t a, std::size_t b) {
    return std::hypot(xy[a][0] - xy[b][0], xy[a][1] - xy[b][1]);
  };
  std::vector<float> to_nearest, to_any;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    to_nearest.push_back(apart(rows[i], near.ids[i][1]));
    to_any.push_back(apart(rows[i], Random(0).below(xy.rows(), i)));
  }
  return quantile(to_nearest, 0.5) <= quantile(to_any, 0.5) / 2;
}

std::size_t neighbors_among(std::size_t rows) { return std::min(rows, Placement::most_neighbors); }

IndexedReference index_reference(const DataView& data, const Matrix<float>& xy, const TsneOptions& options,
                                 DistinctRows& distinct, Executor& executor) {
  constexpr std::size_t sampled_rows = 256, fewest_rows_to_judge = 100;
  if (data.rows() != xy.rows()) {
    throw InputError(
        fmt::format("tsne: the map has {} rows, but its reference has {}", xy.rows(), data.rows()));
  }
  Matrix<float> points;
  Projection projection = executor.timed("pca", [&] {
    check_matrix(data, "tsne: reference", executor);
    Projection found({data, options.metric == Metric::cosine, executor}, options.pca, executor);
    points = found.apply(data, executor);
    return found;
  });
  return executor.timed("index", [&] {
    distinct = find_distinct_rows(points, executor);
    if (distinct.firsts.size() < points.rows()) points = take_rows(points, distinct.firsts);
    IndexedReference reference{
        std::move(projection),
        {points, neighbors_among(points.rows()), Random(options.seed).stream(3), executor}};
    const auto sample = Random(0).sample(points.rows(), sampled_rows);
    const Neighbors near = reference.index.search(take_rows(points, sample), executor);
    reference.longest_tie = std::ranges::max(near.squared_distances.values());
    if (points.rows() >= fewest_rows_to_judge &&
        !map_keeps_neighbors(take_rows(xy, distinct.firsts), sample, near)) {
      executor.note(
          "The reference's neighbours are not near each other on this map. Check that it was made from these "
          "rows, in this order and with these options.");
    }
    return reference;
  });
}

Neighbors search_reference(const IndexedReference& reference, const DataView& rows, Executor& executor) {
  constexpr float far_ratio = 3;
  const Matrix<float> points = executor.timed("pca", [&] {
    check_matrix(rows, "tsne", executor);
    if (rows.columns() != reference.projection.columns()) {
      throw InputError(fmt::format("tsne: the new rows have {} columns, but the reference has {}",
                                   rows.columns(), reference.projection.columns()));
    }
    return reference.projection.apply(rows, executor);
  });
  Neighbors near = executor.timed("neighbors", [&] { return reference.index.search(points, executor); });
  const auto strangers = std::ranges::count_if(all_indices(points.rows()), [&](std::uint32_t row) {
    return near.squared_distances[row][0] > far_ratio * far_ratio * reference.longest_tie;
  });
  if (strangers > 0) {
    executor.note(
        fmt::format("{} of the {} new rows are far from every reference row, though they lie beside the "
                    "nearest on the map.",
                    strangers, points.rows()));
  }
  return near;
}

}  // namespace

struct TsneMap::State {
  std::size_t dimensions;
  double perplexity;
  DistinctRows distinct;
  /// Unset where rows come as distances.
  std::optional<IndexedReference> reference;
  Placement placement;
  Report report;
};

TsneMap::TsneMap(const DataView& reference, const MatrixView& positions, const TsneOptions& options,
                 const Context& context) {
  gpu::require_cpu(context, "placing rows on a map");
  if (!(options.perplexity >= 1))
    throw InputError(fmt::format("tsne: perplexity must be at least 1, not {}", options.perplexity));
  Executor executor(context);
  const Matrix<float> xy = load_map(positions, executor);
  DistinctRows distinct;
  std::optional<IndexedReference> indexed;
  if (options.precomputed) {
    distinct = find_distinct_rows(xy, executor);
  } else {
    indexed = index_reference(reference, xy, options, distinct, executor);
  }
  Placement placement = executor.timed("repulsion", [&] {
    return Placement(take_rows(xy, distinct.firsts), positions.columns == 1, executor);
  });
  const double perplexity = std::min({options.perplexity, placing_perplexity,
                                      std::max(1.5, static_cast<double>(distinct.firsts.size()) / 3)});
  state_ = std::make_shared<State>(State{positions.columns, perplexity, std::move(distinct),
                                         std::move(indexed), std::move(placement), executor.report()});
}

TsnePlaces TsneMap::transform(const DataView& rows, const Context& context) const {
  gpu::require_cpu(context, "placing rows on a map");
  Executor executor(context);
  const State& map = *state_;
  const std::size_t k = neighbors_among(map.distinct.firsts.size());
  const auto listed_neighbors = [&] {
    check_distances(rows, map.distinct.place.size(), executor);
    return nearest_columns(rows, map.distinct, k, executor);
  };
  executor.progress("placing", 0);
  const Neighbors near = map.reference ? search_reference(*map.reference, rows, executor)
                                       : executor.timed("neighbors", listed_neighbors);
  Matrix<float> affinities = near.squared_distances;
  executor.timed("affinities", [&] {
    calibrate(affinities, map.perplexity, executor), Trace::count_bytes(2 * affinities.values().size_bytes());
  });
  executor.progress("placing", 0.7);

  std::vector<float> positions(rows.rows() * map.dimensions);
  executor.timed("place", [&] {
    executor.parallel_for(rows.rows(), 256, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        const float* nearest = map.placement.positions()[near.ids[row][0]];
        const Point point = near.squared_distances[row][0] == 0
                                ? Point{nearest[0], nearest[1]}
                                : map.placement.place({near.ids[row], k}, affinities[row]);
        const std::array xy{static_cast<float>(point.x), static_cast<float>(point.y)};
        std::copy_n(xy.begin(), map.dimensions, &positions[row * map.dimensions]);
      }
    });
  });
  return {std::move(positions), executor.report()};
}

const Report& TsneMap::report() const { return state_->report; }

}  // namespace lanewise
