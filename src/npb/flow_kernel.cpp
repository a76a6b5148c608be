// flow.cl on vectors. Lanes run along x, but along y for lines in x, and along a diagonal of x and y for LU.
#include <algorithm>
#include <cstdint>

#include "base/buffer.hpp"
#include "npb/flow.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "npb/flow_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#define FUNCTION HWY_INLINE
#define GLOBAL
#define UNROLL _Pragma("GCC unroll 5")

HWY_BEFORE_NAMESPACE();
namespace lanewise::npb::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using uint = std::uint32_t;
using ulong = std::uint64_t;
using slong = std::int64_t;

/// Without real vectors, one lane is as fast, and compiles much sooner.
using Tag = hn::CappedTag<double, HWY_TARGET == HWY_EMU128 ? 1 : 8>;
constexpr std::size_t width = hn::MaxLanes(Tag());

struct lanes {
  lanes() = default;
  HWY_INLINE lanes(double value) : all(hn::Set(Tag(), value)) {}
  HWY_INLINE lanes(hn::Vec<Tag> values) : all(values) {}
  hn::Vec<Tag> all;
};

HWY_INLINE lanes operator+(lanes a, lanes b) { return hn::Add(a.all, b.all); }
HWY_INLINE lanes operator-(lanes a, lanes b) { return hn::Sub(a.all, b.all); }
HWY_INLINE lanes operator*(lanes a, lanes b) { return hn::Mul(a.all, b.all); }
HWY_INLINE lanes operator/(lanes a, lanes b) { return hn::Div(a.all, b.all); }
HWY_INLINE lanes min(lanes a, lanes b) { return hn::Min(a.all, b.all); }
HWY_INLINE lanes max(lanes a, lanes b) { return hn::Max(a.all, b.all); }
HWY_INLINE lanes sqrt(lanes a) { return hn::Sqrt(a.all); }

/// The step between lanes, and how many of them count. The others repeat the last, since another thread may
/// be writing the points beyond it.
struct Walk {
  std::size_t step, count;
};

template <class D>
HWY_INLINE hn::Vec<D> gathered(D d, const double* first, Walk walk, std::size_t lane) {
  const auto value = [&](std::size_t own) { return first[std::min(own, walk.count - 1) * walk.step]; };
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::Set(d, value(lane));
  } else if constexpr (hn::MaxLanes(D()) == 2) {
    return hn::InterleaveLower(d, hn::Set(d, value(lane)), hn::Set(d, value(lane + 1)));
  } else {
    return hn::Combine(d, gathered(hn::Half<D>(), first, walk, lane + hn::MaxLanes(d) / 2),
                       gathered(hn::Half<D>(), first, walk, lane));
  }
}

HWY_INLINE lanes get(const double* first, Walk walk) {
  return walk.step == 1 && walk.count == width ? hn::LoadU(Tag(), first) : gathered(Tag(), first, walk, 0);
}

HWY_INLINE void put(double* first, lanes value, Walk walk) {
  if (walk.step == 1 && walk.count == width) return hn::StoreU(value.all, Tag(), first);
  HWY_ALIGN double values[width];
  hn::Store(value.all, Tag(), values);
  for (std::size_t lane = 0; lane < width; ++lane)
    first[std::min(lane, walk.count - 1) * walk.step] = values[lane];
}

#include "npb/flow.cl"

HWY_INLINE Cube cube_of(const FlowFields& f) {
  return {f.layout.row, f.layout.plane, f.layout.field, static_cast<uint>(f.layout.side), f.dt};
}

void find_plane(const FlowFields& f, std::size_t z) {
  const Cube cube = cube_of(f);
  for (std::size_t y = 1; y + 1 < cube.side; ++y) {
    for (std::size_t next = 1; next + 1 < cube.side; next += width) {
      // The last vector overlaps the one before.
      const std::size_t x = std::min(next, cube.side - 1 - width), at = f.layout.at(x, y, z);
      find_change(f.u + at, f.forcing + at, f.change + at, cube, hn::Iota(Tag(), x), y, z, {1, width});
    }
  }
}

void solve_plane(const FlowFields& f, bool by_blocks, std::size_t axis, std::size_t index) {
  const Cube cube = cube_of(f);
  const std::size_t across = step_of(cube, axis == 0 ? 1 : 0),
                    start = f.layout.origin + index * step_of(cube, axis == 2 ? 1 : 2);
  Buffer<double> room(25 * width * cube.side);
  for (std::size_t line = 1; line + 1 < cube.side; line += width) {
    const Walk walk{across, std::min(width, cube.side - 1 - line)};
    double *u = f.u + start + line * across, *change = f.change + start + line * across;
    if (by_blocks)
      solve_blocks(u, change, cube, axis, walk, room.data(), width, {1, width});
    else
      solve_waves(u, change, cube, axis, walk, room.data(), width, {1, width});
  }
}

void relax_points(const FlowFields& f, bool is_lower, std::size_t first_y, std::size_t first_z) {
  const Cube cube = cube_of(f);
  const std::size_t last = cube.side - 2, last_y = std::min(first_y + pencil_side - 1, last),
                    planes = std::min(pencil_side, last + 1 - first_z);
  for (std::size_t plane = 0; plane < planes; ++plane) {
    const std::size_t z = first_z + (is_lower ? plane : planes - 1 - plane);
    for (std::size_t turn = 0; turn < last + last_y - first_y; ++turn) {
      const std::size_t diagonal = is_lower ? first_y + 1 + turn : last + last_y - turn,
                        end = std::min(last_y + 1, diagonal);
      for (std::size_t y = std::max(first_y + last, diagonal) - last; y < end; y += width) {
        const std::size_t at = f.layout.at(diagonal - y, y, z);
        relax(f.u + at, f.change + at, cube, is_lower, {cube.row - 1, std::min(width, end - y)});
      }
    }
  }
}

}  // namespace lanewise::npb::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::npb {
HWY_EXPORT(find_plane);
HWY_EXPORT(solve_plane);
HWY_EXPORT(relax_points);

void find_changes(const FlowFields& fields, std::size_t z) { HWY_DYNAMIC_DISPATCH(find_plane)(fields, z); }
void solve_lines(const FlowFields& fields, bool by_blocks, std::size_t axis, std::size_t index) {
  HWY_DYNAMIC_DISPATCH(solve_plane)(fields, by_blocks, axis, index);
}
void relax_pencil(const FlowFields& fields, bool is_lower, std::size_t first_y, std::size_t first_z) {
  HWY_DYNAMIC_DISPATCH(relax_points)(fields, is_lower, first_y, first_z);
}

}  // namespace lanewise::npb
#endif
