// Lanes run along a row. A sweep takes several levels at once: it holds up to four vectors of a row in
// registers, and their weights for all rows of the tile. Levels narrower than a vector swap its lanes. A
// value costs 2 multiply-adds a level forward and about 8 backward; they bind it until the rows outgrow the
// cache.
#include <bit>
#include <cmath>
#include <numbers>

#include "butterfly/levels.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "butterfly/levels_kernel.cpp"
#include <hwy/foreach_target.h>
//
#include <hwy/contrib/math/math-inl.h>

#include "butterfly/sweeps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::butterfly::HWY_NAMESPACE {

/// The levels, cut into sweeps in the order of their use.
struct Sweeps {
  /// The lowest sweep has `lowest` levels, and the others two, but for a last odd one.
  Sweeps(std::size_t width, std::size_t lowest, bool descending) {
    const std::size_t levels = std::countr_zero(width);
    all[0] = {0, lowest};
    for (std::size_t first = lowest; first < levels; first += 2)
      all[count++] = {first, std::min<std::size_t>(2, levels - first)};
    if (descending) std::reverse(all, all + count);
  }

  struct Range {
    std::size_t first, levels;
  } all[12];
  std::size_t count = 1;
};

template <class T>
Rows<T> scratch_tile(const LevelTile<T>& tile, std::size_t index) {
  const std::size_t pitch = scratch_pitch<T>(tile.width);
  return {tile.scratch + index * tile.rows * pitch, pitch, tile.width};
}

template <class T, bool Descending, bool OneRow>
void forward_range(Sweep<T> sweep, Sweeps::Range range) {
  constexpr std::size_t inner = inner_levels<T>;
  sweep.first_level = range.first;
  if (range.first > 0 && range.levels == 1) return sweep_forward<T, 0, 1, Descending, OneRow>(sweep);
  if (range.first > 0) return sweep_forward<T, 0, 2, Descending, OneRow>(sweep);
  if (range.levels == inner) return sweep_forward<T, inner, 0, Descending, false>(sweep);
  sweep_forward<T, inner, 1, Descending, OneRow>(sweep);
}

template <class T, bool Descending>
void backward_range(Sweep<T> sweep, Sweeps::Range range, Rows<const T> inputs, T* weight_gradient) {
  sweep.first_level = range.first;
  if (range.first == 0)
    return sweep_backward<T, inner_levels<T>, 0, Descending>(sweep, inputs, weight_gradient);
  if (range.levels == 1) return sweep_backward<T, 0, 1, Descending>(sweep, inputs, weight_gradient);
  sweep_backward<T, 0, 2, Descending>(sweep, inputs, weight_gradient);
}

template <class T>
void forward_range(const LevelTile<T>& tile, const Sweep<T>& sweep, Sweeps::Range range) {
  // A single row gains nothing from holding weights. Float64 does without that variant, which spares code.
  constexpr bool tuned = std::is_same_v<T, float>;
  if (tuned && tile.rows == 1)
    return (tile.descending ? forward_range<T, true, tuned> : forward_range<T, false, tuned>)(sweep, range);
  (tile.descending ? forward_range<T, true, false> : forward_range<T, false, false>)(sweep, range);
}

template <class T>
void forward_tile(const LevelTile<T>& tile) {
  const Sweeps sweeps(tile.width, inner_levels<T> + 1, tile.descending);
  const Rows<T> scratch = scratch_tile(tile, 0);
  const bool direct = tile.result.width == tile.width;
  Sweep<T> sweep{tile.weights, tile.width, tile.rows, at_full_width(tile.input, tile.rows, scratch), scratch};
  for (std::size_t i = 0; i < sweeps.count; ++i, sweep.from = scratch) {
    if (direct && i + 1 == sweeps.count) sweep.to = tile.result, sweep.addend = tile.addend;
    forward_range(tile, sweep, sweeps.all[i]);
  }
  if (!direct) copy_rows(scratch, tile.rows, tile.result, tile.addend);
}

/// Goes forward again and keeps each sweep's input, so that training stores nothing but the layer's own.
template <class T>
void backward_tile(const LevelTile<T>& tile) {
  const Sweeps sweeps(tile.width, inner_levels<T>, tile.descending);
  Rows<const T> inputs[std::size(sweeps.all)] = {at_full_width(tile.input, tile.rows, scratch_tile(tile, 1))};
  for (std::size_t i = 0; i + 1 < sweeps.count; ++i) {
    inputs[i + 1] = scratch_tile(tile, i + 2);
    forward_range(tile, {tile.weights, tile.width, tile.rows, inputs[i], scratch_tile(tile, i + 2)},
                  sweeps.all[i]);
  }
  const Rows<T> scratch = scratch_tile(tile, 0);
  const bool wanted = tile.result.data != nullptr, direct = wanted && tile.result.width == tile.width;
  Sweep<T> sweep{tile.weights, tile.width, tile.rows, at_full_width(tile.output_gradient, tile.rows, scratch),
                 scratch};
  for (std::size_t i = sweeps.count; i-- > 0; sweep.from = scratch) {
    if (direct && i == 0) sweep.to = tile.result, sweep.addend = tile.addend;
    (tile.descending ? backward_range<T, true> : backward_range<T, false>)(sweep, sweeps.all[i], inputs[i],
                                                                           tile.weight_gradient);
  }
  if (wanted && !direct) copy_rows(scratch, tile.rows, tile.result, tile.addend);
}

template <class T>
void turn(const T* angles, std::size_t count, T* cosines, T* sines) {
  // Highway's functions hold only this far.
  constexpr T widest = 30'000;
  const Tag<T> d;
  for (std::size_t i = 0; i < count; i += Lanes(d)) {
    const auto angle = hn::LoadU(d, angles + i);
    hn::StoreU(hn::Cos(d, angle), d, cosines + i);
    hn::StoreU(hn::Sin(d, angle), d, sines + i);
    if (hn::AllTrue(d, hn::Le(hn::Abs(angle), hn::Set(d, widest)))) continue;
    for (std::size_t j = i; j < i + Lanes(d); ++j)
      cosines[j] = std::cos(angles[j]), sines[j] = std::sin(angles[j]);
  }
}

void forward_floats(const LevelTile<float>& tile) { forward_tile(tile); }
void forward_doubles(const LevelTile<double>& tile) { forward_tile(tile); }
void backward_floats(const LevelTile<float>& tile) { backward_tile(tile); }
void backward_doubles(const LevelTile<double>& tile) { backward_tile(tile); }
void turn_floats(const float* angles, std::size_t count, float* cosines, float* sines) {
  turn(angles, count, cosines, sines);
}

}  // namespace lanewise::butterfly::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::butterfly {
HWY_EXPORT(forward_floats);
HWY_EXPORT(forward_doubles);
HWY_EXPORT(backward_floats);
HWY_EXPORT(backward_doubles);
HWY_EXPORT(turn_floats);

void levels_forward(const LevelTile<float>& tile) { HWY_DYNAMIC_DISPATCH(forward_floats)(tile); }
void levels_forward(const LevelTile<double>& tile) { HWY_DYNAMIC_DISPATCH(forward_doubles)(tile); }
void levels_backward(const LevelTile<float>& tile) { HWY_DYNAMIC_DISPATCH(backward_floats)(tile); }
void levels_backward(const LevelTile<double>& tile) { HWY_DYNAMIC_DISPATCH(backward_doubles)(tile); }

void cosines_and_sines(const float* angles, std::size_t count, float* cosines, float* sines) {
  HWY_DYNAMIC_DISPATCH(turn_floats)(angles, count, cosines, sines);
}

void cosines_and_sines(const double* angles, std::size_t count, double* cosines, double* sines) {
  for (std::size_t i = 0; i < count; ++i) cosines[i] = std::cos(angles[i]), sines[i] = std::sin(angles[i]);
}

}  // namespace lanewise::butterfly
#endif
