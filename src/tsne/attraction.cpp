// An entry costs 4 bytes from memory, one load of a position from the tile's own short copy, and 10
// operations. Instruction issue binds it.
#include "tsne/attraction.hpp"

#include <algorithm>
#include <bit>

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
  float* const near = copy.data();
  const float* all = positions[0];
  const std::span columns(tile.columns);
  for (std::size_t place = 0; place < columns.size(); ++place) {
    // A large map lies in main memory. The second-level cache can await more lines at once than the first.
    constexpr std::size_t ahead = 128;
    if (place + ahead < columns.size())
      __builtin_prefetch(all + 2 * std::size_t{columns[place + ahead]}, 0, 2);
    hwy::CopyBytes<8>(all + 2 * std::size_t{columns[place]}, near + 2 * place);
  }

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

constexpr std::size_t most_tile_columns = 60'000, longest_stretch = 1 << 17;

std::size_t groups_for(std::size_t entries) { return std::min(ceil_div(entries, group_size), most_groups); }

void append_row(AttractionTile& tile, std::span<const Affinities::Entry> entries, IndexMap& places) {
  const std::size_t groups = groups_for(entries.size()),
                    packed = std::min(entries.size(), groups * group_size);
  AttractionTile::Group* group = tile.groups.data() + tile.groups.size();
  float largest = 1e-30F;
  for (const auto& entry : entries) largest = std::max(largest, entry.value);
  const float per_unit = UINT16_MAX / largest;
  group[groups - 1] = group[groups] = {};
  for (std::size_t j = 0; j < packed; ++j) {
    AttractionTile::Group& to = group[j / group_size];
    to.places[j % group_size] = static_cast<std::uint16_t>(places.find_or_add(entries[j].column));
    to.weights[j % group_size] = to_share(entries[j].value * per_unit);
  }
  for (const auto& entry : entries.subspan(packed)) tile.overflow.push_back(entry);
  tile.rows.push_back({static_cast<std::uint32_t>(groups), largest / UINT16_MAX});
  tile.groups = {tile.groups.data(), group + groups};
}

/// For each row, a bit for each block of 2^bits rows among which it has a choice. In a good order those are
/// few.
Buffer<std::uint64_t> blocks_chosen(const Choices& choices, int bits, const Executor& executor) {
  Buffer<std::uint64_t> chosen(choices.rows());
  executor.parallel_for(choices.rows(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      std::uint64_t blocks = 0;
      for (const std::uint32_t id : std::span(choices.ids[row], choices.ids.columns()))
        blocks |= std::uint64_t{1} << ((id >> bits) % 64);
      chosen[row] = blocks;
    }
  });
  return chosen;
}

/// Rows that one task packs, into one tile unless they use too many columns.
struct Stretch {
  std::size_t begin, end, first_group;
};

std::vector<AttractionTile> pack_stretch(const Affinities& p, std::size_t first_row, const Stretch& stretch,
                                         AttractionTile::Group* next, IndexMap& places) {
  std::vector<AttractionTile> tiles;
  for (std::size_t row = stretch.begin; row < stretch.end; next += tiles.back().groups.size() + 1) {
    AttractionTile& tile = tiles.emplace_back(AttractionTile{first_row + row, {}, {}, {next, 0}, {}});
    do {
      append_row(tile, p[row++], places);
    } while (row < stretch.end && places.keys().size() + p.sizes[row] <= most_tile_columns &&
             tile.overflow.empty());
    tile.columns = places.keys();
    places.clear();
  }
  return tiles;
}

}  // namespace

void Attraction::add_rows(const Affinities& p, std::size_t first_row, std::size_t stretch_groups,
                          const Executor& executor) {
  std::vector<Stretch> stretches;
  std::size_t total = 0, longest = 0;
  for (std::size_t row = 0; row < p.rows();) {
    Stretch& stretch = stretches.emplace_back(Stretch{row, row, total});
    std::size_t groups = 0;
    for (; row < p.rows() && groups < stretch_groups; stretch.end = ++row) {
      groups += groups_for(p.sizes[row]), entries_ += p.sizes[row];
      longest = std::max<std::size_t>(longest, p.sizes[row]);
    }
    // An empty group follows each tile, and any two tiles in a row have more entries than one may have
    // columns.
    total += groups + 2 * groups * group_size / most_tile_columns + 2;
  }
  AttractionTile::Group* groups = blocks_.emplace_back(total + AttractionTile::prefetch_groups).data();
  const std::size_t most_columns = std::min(total * group_size, std::max(longest, most_tile_columns));
  auto parts = executor.map_chunks(stretches.size(), 1, [&](std::size_t i, std::size_t) {
    IndexMap places(std::min(most_columns, most_groups * group_size));
    return pack_stretch(p, first_row, stretches[i], groups + stretches[i].first_group, places);
  });
  for (auto& tiles : parts) std::ranges::move(tiles, std::back_inserter(tiles_));
}

Attraction::Attraction(const Choices& choices, const Executor& executor) {
  const std::size_t n = choices.rows();
  // Small matrices get small tiles, so that every thread has some. Larger tiles copy fewer positions an
  // entry.
  const std::size_t stretch_groups =
      std::clamp<std::size_t>(n * choices.ids.columns() / 384, 512, longest_stretch);
  // P is never whole in its loose form.
  const std::size_t block_rows = std::bit_ceil(std::max<std::size_t>(32'768, ceil_div(n, 48)));
  const Buffer<std::uint64_t> chosen = blocks_chosen(choices, std::countr_zero(block_rows), executor);
  Affinities p;
  for (std::size_t first = 0; first < n; first += block_rows) {
    executor.progress("affinities", static_cast<double>(first) / static_cast<double>(n));
    std::vector<std::uint32_t> choosers;
    for (std::size_t row = 0, block = first / block_rows; row < n; ++row) {
      if ((chosen[row] >> block & 1) != 0) choosers.push_back(row);
    }
    p = make_affinities(choices, first, std::min(n, first + block_rows), choosers, executor,
                        std::move(p.entries));
    add_rows(p, first, stretch_groups, executor);
  }
}

void Attraction::compute(const Matrix<float>& positions, Matrix<float>& pull,
                         const Executor& executor) const {
  executor.parallel_for(tiles_.size(), 1, [&](std::size_t tile, std::size_t) {
    HWY_DYNAMIC_DISPATCH(attract_tile)(tiles_[tile], positions, pull);
  });
}

}  // namespace lanewise
#endif
