// Lanes run along an atom's neighbours. A pair costs one 16-byte load and 3.5 vector operations at 8 lanes,
// which bind it; a candidate for a list costs 1.7.
#include "sim/md/atoms.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/md/atoms_kernel.cpp"
#include <hwy/foreach_target.h>
//
#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::sim::HWY_NAMESPACE {
using namespace lanewise::HWY_NAMESPACE;

HWY_INLINE Vector offset(uint own, IntVector others, float grain) {
  return hn::Mul(hn::Set(Floats(), grain),
                 hn::ConvertTo(Floats(), hn::Sub(hn::Set(Ints(), static_cast<std::int32_t>(own)), others)));
}
HWY_INLINE Vector squared(Vector x, Vector y, Vector z) {
  return hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z)));
}

/// The atoms of a cell and those around it, as planes: x, y, z and four times the index.
struct Candidates {
  static constexpr std::int32_t padding = -1;

  void gather(const Cells& cells, const Rules& rules, uint4 own) {
    const uint nx = rules.cells_x, ny = rules.cells_y, nz = rules.cells_z;
    count = 0;
    for (uint near = 0; near < 27; ++near) {
      if (near % 3 >= nx || near / 3 % 3 >= ny || near / 9 >= nz) continue;
      const uint cell = (beside(cell_along(own.z, nz), near / 9, nz) * ny +
                         beside(cell_along(own.y, ny), near / 3 % 3, ny)) *
                            nx +
                        beside(cell_along(own.x, nx), near % 3, nx);
      const uint first = cells.starts[cell], size = cells.starts[cell + 1] - first;
      if (count + size + lanes > planes[0].size())
        for (auto& plane : planes) plane.resize(2 * (count + size + lanes));
      std::int32_t *x = &planes[0][count], *y = &planes[1][count], *z = &planes[2][count],
                   *entry = &planes[3][count];
      for (uint i = 0; i < size; ++i) {
        const uint4 place = cells.places[first + i];
        x[i] = place.x, y[i] = place.y, z[i] = place.z, entry[i] = 4 * (first + i);
      }
      count += size;
    }
    for (auto& plane : planes) std::fill_n(&plane[count], lanes, padding);
  }

  std::array<std::vector<std::int32_t>, 4> planes;
  std::size_t count = 0;
};

void list_all_near(const Cells& cells, const Rules& given, std::size_t begin, std::size_t end,
                   NearLists& lists) {
  const Rules rules = given;
  Candidates near;
  lists.ends.clear();
  std::size_t size = 0;
  for (std::size_t i = begin, cell_end = begin; i < end; ++i) {
    const uint4 own = cells.places[i];
    if (i == cell_end) near.gather(cells, rules, own), cell_end = cells.starts[cell_of(own, &rules) + 1];
    if (size + near.count + 2 * lanes > lists.entries.size())
      lists.entries.resize((size + near.count + 2 * lanes) * 9 / 8);
    const std::int32_t *x = near.planes[0].data(), *y = near.planes[1].data(), *z = near.planes[2].data(),
                       *entries = near.planes[3].data();
    uint *const first = lists.entries.data() + size, *last = first;
    for (std::size_t c = 0, count = near.count; c < count; c += lanes) {
      const IntVector entry = hn::LoadU(Ints(), entries + c);
      const Vector square = squared(offset(own.x, hn::LoadU(Ints(), x + c), rules.grain_x),
                                    offset(own.y, hn::LoadU(Ints(), y + c), rules.grain_y),
                                    offset(own.z, hn::LoadU(Ints(), z + c), rules.grain_z));
      const auto is_self = hn::RebindMask(Floats(), hn::Eq(entry, hn::Set(Ints(), 4 * i)));
      last += store_chosen_ids(hn::AndNot(is_self, hn::Lt(square, hn::Set(Floats(), rules.reach_squared))),
                               entry, last);
    }
    while (last > first && last[-1] == static_cast<uint>(Candidates::padding)) --last;
    std::fill_n(last, lanes, 4 * i);
    lists.ends.push_back(size += round_up(last - first, lanes));
  }
}

/// A place in each four lanes.
template <class D>
HWY_INLINE hn::Vec<D> load_places(D d, const std::int32_t* places, const uint* entries) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::Load(d, places + entries[0]);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_places(half, places, entries + hn::MaxLanes(d) / 8),
                       load_places(half, places, entries));
  }
}

void sum_all_forces(const AtomRange& atoms, const Rules& given, const NearLists& lists, float kick) {
  const Floats d;
  const Ints di;
  const Rules rules = given;
  const auto* places = reinterpret_cast<const std::int32_t*>(atoms.places);
  const uint* entry = lists.entries.data();
  for (std::size_t i = atoms.begin; i < atoms.end; ++i) {
    const uint4 own = atoms.places[i];
    Vector sum_x = hn::Zero(d), sum_y = sum_x, sum_z = sum_x;
    for (const uint* end = lists.entries.data() + lists.ends[i - atoms.begin]; entry < end; entry += lanes) {
      const IntVector a = load_places(di, places, entry), b = load_places(di, places, entry + lanes / 4);
      const IntVector c = load_places(di, places, entry + lanes / 2),
                      e = load_places(di, places, entry + 3 * lanes / 4);
      const IntVector low_ac = hn::InterleaveLower(di, a, c), low_be = hn::InterleaveLower(di, b, e);
      const Vector x = offset(own.x, hn::InterleaveLower(di, low_ac, low_be), rules.grain_x);
      const Vector y = offset(own.y, hn::InterleaveUpper(di, low_ac, low_be), rules.grain_y);
      const Vector z =
          offset(own.z, hn::InterleaveLower(di, hn::InterleaveUpper(di, a, c), hn::InterleaveUpper(di, b, e)),
                 rules.grain_z);
      const Vector square = squared(x, y, z);
      const auto acts =
          hn::And(hn::Lt(square, hn::Set(d, rules.cutoff_squared)), hn::Gt(square, hn::Zero(d)));
      const Vector second = hn::IfThenElseZero(acts, hn::Div(hn::Set(d, 1), square)),
                   fourth = hn::Mul(second, second);
      const Vector push = hn::Mul(hn::MulSub(fourth, second, hn::Set(d, 0.5F)), hn::Mul(fourth, fourth));
      sum_x = hn::MulAdd(push, x, sum_x), sum_y = hn::MulAdd(push, y, sum_y),
      sum_z = hn::MulAdd(push, z, sum_z);
    }
    const float4 force =
        atoms.forces[i] = {48 * lane_sum(d, sum_x), 48 * lane_sum(d, sum_y), 48 * lane_sum(d, sum_z), 0};
    float4& velocity = atoms.velocities[i];
    velocity.x += kick * force.x, velocity.y += kick * force.y, velocity.z += kick * force.z;
  }
}

/// In each four lanes, the sum of their squares.
HWY_INLINE Vector squared_fours(Vector v) {
  const Vector pairs = hn::MulAdd(v, v, hn::Shuffle1032(hn::Mul(v, v)));
  return hn::Add(pairs, hn::Shuffle2301(pairs));
}

/// Here lanes run along the arrays, four to an atom.
uint move_all(const AtomRange& atoms, const Rules& rules, ulong key) {
  const Floats d;
  const Ints di;
  HWY_ALIGN const float grains[4] = {rules.grain_x, rules.grain_y, rules.grain_z, 0},
                        counts[4] = {1 / grains[0], 1 / grains[1], 1 / grains[2], 0};
  const Vector half_dt = hn::Set(d, rules.dt / 2);
  auto has_strayed = hn::FirstN(d, 0), is_too_fast = has_strayed;
  for (std::size_t i = atoms.begin; i < atoms.end; i += lanes / 4) {
    const Vector before =
        hn::MulAdd(half_dt, hn::Load(d, &atoms.forces[i].x), hn::Load(d, &atoms.velocities[i].x));
    Vector after = before;
    if (rules.keep < 1) {
      HWY_ALIGN float4 drawn[lanes / 4] = {};
      for (std::size_t j = 0; j < std::min(lanes / 4, atoms.end - i); ++j)
        drawn[j] = jolts(key, atoms.places[i + j].w);
      after = hn::MulAdd(hn::Set(d, rules.jolt), hn::Load(d, &drawn[0].x),
                         hn::Mul(hn::Set(d, rules.keep), before));
    }
    Vector path = hn::Mul(half_dt, hn::Add(before, after));
    const auto is_sane = hn::Le(squared_fours(path), hn::Set(d, rules.fastest_squared));
    path = hn::IfThenElseZero(is_sane, path), is_too_fast = hn::Or(is_too_fast, hn::Not(is_sane));
    auto* own = reinterpret_cast<std::int32_t*>(atoms.places + i);
    const IntVector place =
        hn::Add(hn::Load(di, own), hn::NearestInt(hn::Mul(path, hn::LoadDup128(d, counts))));
    hn::Store(place, di, own), hn::Store(after, d, &atoms.velocities[i].x);
    const IntVector moved =
        hn::Sub(place, hn::Load(di, reinterpret_cast<const std::int32_t*>(atoms.anchors + i)));
    has_strayed =
        hn::Or(has_strayed, hn::Gt(squared_fours(hn::Mul(hn::ConvertTo(d, moved), hn::LoadDup128(d, grains))),
                                   hn::Set(d, rules.leeway_squared)));
  }
  return (hn::AllFalse(d, has_strayed) ? 0 : NEEDS_LISTS) | (hn::AllFalse(d, is_too_fast) ? 0 : IS_TOO_FAST);
}

}  // namespace lanewise::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::sim {
HWY_EXPORT(list_all_near);
HWY_EXPORT(sum_all_forces);
HWY_EXPORT(move_all);

void list_near(const Cells& cells, const Rules& rules, std::size_t begin, std::size_t end, NearLists& lists) {
  HWY_DYNAMIC_DISPATCH(list_all_near)(cells, rules, begin, end, lists);
}
void sum_forces(const AtomRange& atoms, const Rules& rules, const NearLists& lists, float kick) {
  HWY_DYNAMIC_DISPATCH(sum_all_forces)(atoms, rules, lists, kick);
}
uint move_atoms(const AtomRange& atoms, const Rules& rules, ulong key) {
  return HWY_DYNAMIC_DISPATCH(move_all)(atoms, rules, key);
}

}  // namespace lanewise::sim
#endif
