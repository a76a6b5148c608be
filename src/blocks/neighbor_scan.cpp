#include "blocks/neighbor_scan.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/indices.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/neighbor_scan.cpp"
#include <hwy/foreach_target.h>

#include "blocks/distances-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

HWY_INLINE std::size_t count_up_to(const float* values, std::size_t padded_size, float limit) {
  const Floats d;
  const hn::RebindToSigned<Floats> di;
  auto count = hn::Zero(di);
  for (std::size_t i = 0; i < padded_size; i += lanes) {
    count = hn::Sub(count,
                    hn::BitCast(di, hn::VecFromMask(d, hn::Le(hn::Load(d, values + i), hn::Set(d, limit)))));
  }
  return static_cast<std::size_t>(lane_sum(di, count));
}

/// Cuts a list to between keep and keep + slack entries, by bisecting on the bits of the distances.
HWY_NOINLINE void cut_list(Shortlists& lists, std::size_t list, std::size_t slack) {
  const Floats d;
  float* distances = lists.distances[list];
  std::uint32_t* ids = lists.ids[list];
  const std::size_t size = lists.sizes[list];
  if (size <= lists.keep + slack) return;
  hn::StoreU(hn::Inf(d), d, distances + size);
  Vector largest = hn::Zero(d);
  for (std::size_t i = 0; i < size; i += lanes) {
    const Vector values = hn::Load(d, distances + i);
    largest = hn::Max(largest, hn::IfThenElseZero(hn::Lt(values, hn::Inf(d)), values));
  }

  // Fewer than keep are at most low, and count are at most high.
  std::int32_t low = -1;
  auto high = std::bit_cast<std::int32_t>(lane_max(d, largest));
  std::size_t count = size;
  // The cut is nearly always within a factor of two of the top, so the first steps stay near it.
  for (std::int64_t reach = 1 << 22; count > lists.keep + slack && high - low > 1; reach *= 2) {
    const auto middle = static_cast<std::int32_t>(high - std::min<std::int64_t>(reach, (high - low) / 2));
    const std::size_t below = count_up_to(distances, size, std::bit_cast<float>(middle));
    const bool enough = below >= lists.keep;
    low = enough ? low : middle;
    high = enough ? middle : high;
    count = enough ? below : count;
  }

  const auto limit = std::bit_cast<float>(high);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < size; i += lanes) {
    const Vector values = hn::Load(d, distances + i);
    kept += store_chosen(hn::Le(values, hn::Set(d, limit)), values, ids + i, distances + kept, ids + kept);
  }
  if (kept > lists.keep + slack) {
    std::size_t ties_wanted = lists.keep - (kept - std::count(distances, distances + kept, limit));
    for (std::size_t i = 0, out = 0; i < kept; ++i) {
      if (distances[i] == limit && ties_wanted == 0) continue;
      if (distances[i] == limit) --ties_wanted;
      distances[out] = distances[i];
      ids[out++] = ids[i];
    }
    kept = lists.keep;
  }
  lists.sizes[list] = kept;
  lists.bounds[list] = limit;
}

void finish_kernel(Shortlists& lists) {
  for (std::size_t list = 0; list < lists.sizes.size(); ++list) cut_list(lists, list, 0);
}

/// For the first `height` of these lists.
template <std::size_t height>
HWY_INLINE void scan_tile(const Matrix<float>& points, std::span<const std::uint32_t> queries,
                          std::span<const std::uint32_t> which, const Panels& targets, std::size_t begin,
                          std::size_t end, Shortlists& lists) {
  const Floats d;
  const std::size_t full = lists.distances.columns() - 2 * Panels::width;
  // A short tile is filled up with a spare list that accepts nothing.
  const std::size_t spare = lists.sizes.size() - 1;
  std::array<const float*, height> rows;
  std::size_t list[height];
  for (std::size_t r = 0; r < height; ++r) {
    list[r] = r < which.size() ? which[r] : spare;
    rows[r] = points[queries[which[std::min(r, which.size() - 1)]]];
  }
  for (std::size_t place = begin; place < end; place += Panels::width) {
    Vector tile[height][panel_vectors];
    compute_tile(rows, targets.at(place), points.columns(), tile);
    auto any = hn::FirstN(d, 0);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < height * panel_vectors; ++i) {
      const std::size_t r = i / panel_vectors;
      any = hn::Or(any, hn::Lt(tile[r][i % panel_vectors], hn::Set(d, lists.bounds[list[r]])));
    }
    if (hn::AllFalse(d, any)) continue;
    std::size_t longest = 0;
#pragma GCC unroll 8
    for (std::size_t r = 0; r < height; ++r) {
      const Vector bound = hn::Set(d, lists.bounds[list[r]]);
      float* distances = lists.distances[list[r]];
      std::uint32_t* ids = lists.ids[list[r]];
      std::size_t size = lists.sizes[list[r]];
#pragma GCC unroll 4
      for (std::size_t v = 0; v < panel_vectors; ++v) {
        size += store_chosen(hn::Lt(tile[r][v], bound), tile[r][v], targets.ids() + place + v * lanes,
                             distances + size, ids + size);
      }
      lists.sizes[list[r]] = size;
      longest = std::max(longest, size);
    }
    if (longest <= full) continue;
    for (const std::size_t l : list) {
      if (lists.sizes[l] > full) cut_list(lists, l, lists.keep / 4);
    }
  }
}

void scan_kernel(const Matrix<float>& points, std::span<const std::uint32_t> queries,
                 std::span<const std::uint32_t> which, const Panels& targets, std::size_t begin,
                 std::size_t end, Shortlists& lists) {
  for (; which.size() > tile_height / 2; which = which.subspan(std::min(tile_height, which.size())))
    scan_tile<tile_height>(points, queries, which, targets, begin, end, lists);
  if (!which.empty()) scan_tile<tile_height / 2>(points, queries, which, targets, begin, end, lists);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(scan_kernel);
HWY_EXPORT(finish_kernel);

Shortlists::Shortlists(std::size_t queries, std::size_t wanted)
    : keep(wanted),
      distances(queries + 1, round_up(2 * wanted, Panels::width) + 3 * Panels::width),
      ids(queries + 1, distances.columns()),
      sizes(queries + 1),
      bounds(queries + 1, std::numeric_limits<float>::infinity()) {
  bounds.back() = -1;
}

void scan_targets(const Matrix<float>& points, std::span<const std::uint32_t> queries,
                  std::span<const std::uint32_t> which, const Panels& targets, std::size_t begin,
                  std::size_t end, Shortlists& lists) {
  HWY_DYNAMIC_DISPATCH(scan_kernel)(points, queries, which, targets, begin, end, lists);
}

void finish(Shortlists& lists) { HWY_DYNAMIC_DISPATCH(finish_kernel)(lists); }

Shortlists scan_all(const Matrix<float>& points, std::span<const std::uint32_t> queries,
                    const Panels& targets, std::size_t keep) {
  // A stretch of targets stays in the first-level cache while all the queries pass over it.
  const std::size_t stretch = round_up(ceil_div(4096, points.columns()), Panels::width);
  const auto which = all_indices(queries.size());
  Shortlists lists(queries.size(), keep);
  for (std::size_t place = 0; place < targets.places(); place += stretch)
    scan_targets(points, queries, which, targets, place, std::min(place + stretch, targets.places()), lists);
  finish(lists);
  return lists;
}

}  // namespace lanewise
#endif
