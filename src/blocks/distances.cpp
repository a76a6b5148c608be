#include "blocks/distances.hpp"

#include <algorithm>
#include <limits>

#include "base/indices.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/distances.cpp"
#include <hwy/foreach_target.h>

#include "blocks/distances-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

/// A short last tile repeats its last row.
HWY_INLINE TileRows tile_rows_from(const Matrix<float>& points, std::size_t first, std::size_t end) {
  TileRows rows;
  for (std::size_t r = 0; r < tile_height; ++r) rows[r] = points[std::min(first + r, end - 1)];
  return rows;
}

void distances_kernel(const Matrix<float>& points, std::size_t begin, std::size_t end, const Panels& targets,
                      Matrix<float>& out) {
  for (std::size_t first = begin; first < end; first += tile_height) {
    const TileRows rows = tile_rows_from(points, first, end);
    for (std::size_t place = 0; place < targets.places(); place += Panels::width) {
      DistanceTile tile;
      compute_tile(rows, targets.at(place), points.columns(), tile);
#pragma GCC unroll 8
      for (std::size_t r = 0; r < tile_height; ++r) {
        float* row = out[std::min(first + r, end - 1) - begin] + place;
        for (std::size_t v = 0; v < panel_vectors; ++v) hn::Store(tile[r][v], Floats(), row + v * lanes);
      }
    }
  }
}

void nearest_kernel(const Matrix<float>& points, std::size_t begin, std::size_t end, const Panels& targets,
                    Nearest& nearest) {
  const Floats d;
  const hn::RebindToSigned<Floats> di;
  for (std::size_t first = begin; first < end; first += tile_height) {
    const TileRows rows = tile_rows_from(points, first, end);
    Vector best[tile_height];
    hn::Vec<decltype(di)> best_place[tile_height];
    for (std::size_t r = 0; r < tile_height; ++r) {
      best[r] = hn::Inf(d);
      best_place[r] = hn::Zero(di);
    }
    for (std::size_t place = 0; place < targets.places(); place += Panels::width) {
      DistanceTile tile;
      compute_tile(rows, targets.at(place), points.columns(), tile);
#pragma GCC unroll 16
      for (std::size_t i = 0; i < tile_height * panel_vectors; ++i) {
        const std::size_t r = i / panel_vectors, v = i % panel_vectors;
        const auto places =
            hn::Add(hn::Iota(di, 0), hn::Set(di, static_cast<std::int32_t>(place + v * lanes)));
        best_place[r] =
            hn::IfThenElse(hn::RebindMask(di, hn::Lt(tile[r][v], best[r])), places, best_place[r]);
        best[r] = hn::Min(best[r], tile[r][v]);
      }
    }
    for (std::size_t r = 0; r < std::min(tile_height, end - first); ++r) {
      const Vector least = hn::MinOfLanes(d, best[r]);
      const auto is_least = hn::RebindMask(di, hn::Eq(best[r], least));
      nearest.place[first + r] =
          lane_min(di, hn::IfThenElse(is_least, best_place[r], hn::Set(di, INT32_MAX)));
      nearest.squared_distance[first + r] = hn::GetLane(least);
    }
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(distances_kernel);
HWY_EXPORT(nearest_kernel);

Panels::Panels(const Matrix<float>& points) : Panels(points, all_indices(points.rows())) {}

Panels::Panels(std::size_t columns, std::span<const std::uint32_t> rows)
    : columns_(columns), ids_(round_up(rows.size(), width), empty), values_(ids_.size() * columns_) {
  std::ranges::copy(rows, ids_.begin());
}

Panels::Panels(const Matrix<float>& points, std::span<const std::uint32_t> rows)
    : Panels(points.columns(), rows) {
  fill(points, 0, places());
}

Panels::Panels(const Matrix<float>& points, std::span<const std::uint32_t> rows, const Executor& executor)
    : Panels(points.columns(), rows) {
  executor.parallel_for(places(), 4096,
                        [&](std::size_t begin, std::size_t end) { fill(points, begin, end); });
}

void Panels::fill(const Matrix<float>& points, std::size_t begin, std::size_t end) {
  for (std::size_t place = begin; place < end; ++place) {
    float* out = values_.data() + place / width * width * columns_ + place % width;
    for (std::size_t c = 0; c < columns_; ++c) {
      out[c * width] = ids_[place] == empty ? std::numeric_limits<float>::infinity() : points[ids_[place]][c];
    }
  }
}

Matrix<float> squared_distances(const Matrix<float>& points, std::size_t begin, std::size_t end,
                                const Panels& targets) {
  Matrix<float> out(end - begin, targets.places());
  HWY_DYNAMIC_DISPATCH(distances_kernel)(points, begin, end, targets, out);
  return out;
}

Nearest find_nearest(const Matrix<float>& points, const Panels& targets, const Executor& executor) {
  Nearest nearest{Buffer<std::uint32_t>(points.rows()), Buffer<float>(points.rows())};
  executor.parallel_for(points.rows(), 256, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(nearest_kernel)(points, begin, end, targets, nearest);
  });
  return nearest;
}

}  // namespace lanewise
#endif
