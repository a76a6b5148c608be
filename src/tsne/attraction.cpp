// An entry costs 4 bytes from memory, one load of a position from the tile's own short copy, and 10
// operations. Instruction issue binds it.
#include "tsne/attraction.hpp"

#include <algorithm>

#include "base/index_map.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tsne/attraction.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

void attract_tile(const AttractionTile& tile, const Matrix<float>& positions, Matrix<float>& pull) {
  const Floats8 d;
  const hn::RebindToSigned<Floats8> di;
  const hn::Rebind<std::uint16_t, Floats8> d16;
  Buffer<float> copy(2 * tile.columns.size());
  float* near = copy.data();
  const float* all = positions[0];
  for (const std::size_t column : tile.columns) {
    hwy::CopyBytes<8>(all + 2 * column, near);
    near += 2;
  }
  near = copy.data();

  const AttractionTile::Group* group = tile.groups.data();
  // Positions are gathered one step ahead, which halves the chain that each step waits on.
  Vector8 next_x, next_y;
  gather_pairs(near, group->places, next_x, next_y);
  std::size_t i = tile.first_row;
  for (const AttractionTile::Row row : tile.rows) {
    const Vector8 x = hn::Set(d, all[2 * i]), y = hn::Set(d, all[2 * i + 1]);
    Vector8 pull_x = hn::Zero(d), pull_y = hn::Zero(d);
    for (const auto* end = group + row.groups; group < end; ++group) {
      hwy::Prefetch(group + AttractionTile::prefetch_groups);
      for (std::size_t lane = 0; lane < AttractionTile::group_size; lane += lanes8) {
        const Vector8 dx = hn::Sub(x, next_x), dy = hn::Sub(y, next_y);
        const bool last = lane + lanes8 == AttractionTile::group_size;
        gather_pairs(near, last ? group[1].places : group->places + lane + lanes8, next_x, next_y);
        const Vector8 weight = hn::ConvertTo(d, hn::PromoteTo(di, hn::LoadU(d16, group->weights + lane)));
        const Vector8 strength = hn::Div(weight, hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::Set(d, 1.0F))));
        pull_x = hn::MulAdd(strength, dx, pull_x);
        pull_y = hn::MulAdd(strength, dy, pull_y);
      }
    }
    pull[i][0] = row.unit * lane_sum(d, pull_x);
    pull[i][1] = row.unit * lane_sum(d, pull_y);
    ++i;
  }

  for (const auto [column, value] : tile.overflow) {
    const float dx = positions[tile.first_row][0] - positions[column][0];
    const float dy = positions[tile.first_row][1] - positions[column][1];
    pull[tile.first_row][0] += value * dx / (1 + dx * dx + dy * dy);
    pull[tile.first_row][1] += value * dy / (1 + dx * dx + dy * dy);
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(attract_tile);

namespace {

constexpr std::size_t group_size = AttractionTile::group_size;
constexpr std::size_t most_groups = 65536 / group_size;

void fill_tile(AttractionTile& tile, const Affinities& p, std::span<const std::uint32_t> order,
               const std::vector<std::uint32_t>& rank, IndexMap& places) {
  AttractionTile::Group* group = tile.groups.data();
  for (std::size_t r = 0; r < tile.rows.size(); ++r) {
    const auto entries = p[order[tile.first_row + r]];
    const std::size_t packed = std::min<std::size_t>(entries.size(), tile.rows[r].groups * group_size);
    float largest = 1e-30F;
    for (const auto& entry : entries) largest = std::max(largest, entry.value);
    tile.rows[r].unit = largest / UINT16_MAX;
    const float per_unit = UINT16_MAX / largest;
    group[tile.rows[r].groups - 1] = {};
    for (std::size_t j = 0; j < packed; ++j) {
      AttractionTile::Group& to = group[j / group_size];
      to.places[j % group_size] = static_cast<std::uint16_t>(places.find_or_add(entries[j].column));
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative, and lround is a library call.
      to.weights[j % group_size] = static_cast<std::uint16_t>(entries[j].value * per_unit + 0.5F);
    }
    for (const auto& entry : entries.subspan(packed))
      tile.overflow.push_back({rank[entry.column], entry.value});
    group += tile.rows[r].groups;
  }
  *group = {};
  tile.columns = places.keys();
  for (std::uint32_t& column : tile.columns) column = rank[column];
  places.clear();
}

}  // namespace

void Attraction::pack(const Affinities& p, std::span<const std::uint32_t> order, const Executor& executor) {
  const auto groups_of = [&](std::size_t row) {
    return std::min(ceil_div(p.sizes[row], group_size), most_groups);
  };
  std::vector<std::uint32_t> rank(order.size());
  std::size_t total = 0;
  for (std::uint32_t i = 0; i < order.size(); ++i) {
    rank[order[i]] = i;
    total += groups_of(i);
  }
  // Small matrices get small tiles, so that every thread has some. Two tiles in a row pass one share.
  const std::size_t tile_groups = std::clamp<std::size_t>(total / 64, 512, most_groups);
  groups_.resize(total + 2 * total / tile_groups + 2 + AttractionTile::prefetch_groups);

  tiles_.clear();
  AttractionTile::Group* next = groups_.data();
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::size_t groups = groups_of(order[i]);
    if (tiles_.empty() || tiles_.back().groups.size() + groups > tile_groups) {
      tiles_.push_back({i, {}, {}, {++next, 0}, {}});
    }
    AttractionTile& tile = tiles_.back();
    tile.rows.push_back({static_cast<std::uint32_t>(groups), 0});
    next += groups;
    tile.groups = {tile.groups.data(), next};
  }
  executor.parallel_for(tiles_.size(), 8, [&](std::size_t begin, std::size_t end) {
    IndexMap places(std::min(order.size(), most_groups * group_size - 1));
    for (std::size_t t = begin; t < end; ++t) fill_tile(tiles_[t], p, order, rank, places);
  });
}

void Attraction::compute(const Matrix<float>& positions, Matrix<float>& pull,
                         const Executor& executor) const {
  executor.parallel_for(tiles_.size(), 1, [&](std::size_t tile, std::size_t) {
    HWY_DYNAMIC_DISPATCH(attract_tile)(tiles_[tile], positions, pull);
  });
}

}  // namespace lanewise
#endif
