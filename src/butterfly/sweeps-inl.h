// One sweep over a tile of rows: `Inner` levels within each vector, and `Outer` levels between vectors.
#if defined(LANEWISE_BUTTERFLY_SWEEPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef LANEWISE_BUTTERFLY_SWEEPS_INL_H_
#undef LANEWISE_BUTTERFLY_SWEEPS_INL_H_
#else
#define LANEWISE_BUTTERFLY_SWEEPS_INL_H_
#endif

#include <hwy/highway.h>

#include <bit>

#include "butterfly/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::butterfly::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
constexpr std::size_t inner_levels = std::countr_zero(hn::MaxLanes(Tag<T>()));

template <class T>
struct Sweep {
  const T* weights;
  std::size_t width;
  std::size_t rows;
  Rows<const T> from;
  Rows<T> to;
  Rows<const T> addend = {};
  std::size_t first_level = 0;
};

/// Lane i takes lane `i ^ (1 << level)`. The level is a constant once its loop is unrolled.
template <class T>
HWY_INLINE Vector<T> swap_lanes(Vector<T> v, std::size_t level) {
  constexpr std::size_t vector_bytes = sizeof(T) << inner_levels<T>;
  const std::size_t bytes = sizeof(T) << level;
  if constexpr (sizeof(T) == 4) {
    if (bytes == 8) return hn::Shuffle1032(v);
  }
  if constexpr (vector_bytes > 32) {
    if (bytes == 16) return hn::SwapAdjacentBlocks(v);
  }
  return level == 0 ? hn::Reverse2(Tag<T>(), v) : hn::ConcatLowerUpper(Tag<T>(), v, v);
}

/// The vectors that a sweep's levels join, and the weights that belong to them.
template <class T, std::size_t Inner, std::size_t Outer>
struct Group {
  static constexpr std::size_t levels = Inner + Outer, size = std::size_t{1} << Outer;
  using Values = Vector<T>[size];

  explicit Group(const Sweep<T>& sweep)
      : gap(std::size_t{1} << (sweep.first_level + Inner)),
        width(sweep.width),
        first_level(sweep.first_level) {}

  /// The first column of the group that follows the one at `column`.
  HWY_INLINE std::size_t next(std::size_t column) const {
    const std::size_t own_bits = gap * (size - 1);
    return ((column | own_bits) + hn::MaxLanes(Tag<T>())) & ~own_bits;
  }
  HWY_INLINE std::size_t weight_at(std::size_t level, std::size_t column) const {
    return (first_level + level) * 2 * width + column;
  }
  HWY_INLINE void load(const T* from, Values& values) const {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < size; ++v) values[v] = hn::LoadU(Tag<T>(), from + v * gap);
  }
  HWY_INLINE void load_weights(const T* weights, std::size_t column, Values* own, Values* other) const {
#pragma GCC unroll 8
    for (std::size_t level = 0; level < levels; ++level) {
      load(weights + weight_at(level, column), own[level]);
      load(weights + weight_at(level, column) + width, other[level]);
    }
  }
  /// The addend may be null.
  HWY_INLINE void store(Values& values, const T* addend, T* to) const {
    if (addend != nullptr) {
#pragma GCC unroll 8
      for (std::size_t v = 0; v < size; ++v)
        values[v] = hn::Add(values[v], hn::LoadU(Tag<T>(), addend + v * gap));
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < size; ++v) hn::StoreU(values[v], Tag<T>(), to + v * gap);
  }
  static HWY_INLINE Vector<T> partner(const Values& values, std::size_t v, std::size_t level) {
    return level < Inner ? swap_lanes<T>(values[v], level) : values[v ^ (std::size_t{1} << (level - Inner))];
  }
  static HWY_INLINE void mix(const Values& in, const Values& own, const Values& other, std::size_t level,
                             Values& out) {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < size; ++v)
      out[v] = hn::MulAdd(other[v], partner(in, v, level), hn::Mul(own[v], in[v]));
  }

  std::size_t gap, width, first_level;
};

template <class T, std::size_t Inner, std::size_t Outer, bool Descending, bool OneRow>
HWY_NOINLINE void sweep_forward(const Sweep<T> sweep) {
  using G = Group<T, Inner, Outer>;
  const G group(sweep);
  for (std::size_t column = 0; column < sweep.width; column = group.next(column)) {
    typename G::Values own[G::levels], other[G::levels];
    if (!OneRow) group.load_weights(sweep.weights, column, own, other);
    for (std::size_t row = 0; row < (OneRow ? 1 : sweep.rows); ++row) {
      typename G::Values values[G::levels + 1];
      group.load(sweep.from[row] + column, values[0]);
#pragma GCC unroll 8
      for (std::size_t step = 0; step < G::levels; ++step) {
        const std::size_t level = Descending ? G::levels - 1 - step : step;
        if (OneRow) {
          group.load(sweep.weights + group.weight_at(level, column), own[level]);
          group.load(sweep.weights + group.weight_at(level, column) + sweep.width, other[level]);
        }
        G::mix(values[step], own[level], other[level], level, values[step + 1]);
      }
      group.store(values[G::levels], sweep.addend.data == nullptr ? nullptr : sweep.addend[row] + column,
                  sweep.to[row] + column);
    }
  }
}

/// Takes the gradient of the sweep's outputs to that of its `inputs`.
template <class T, std::size_t Inner, std::size_t Outer, bool Descending>
HWY_NOINLINE void sweep_backward(const Sweep<T> sweep, const Rows<const T> inputs, T* weight_gradient) {
  using G = Group<T, Inner, Outer>;
  const G group(sweep);
  const auto level_of = [](std::size_t step) { return Descending ? G::levels - 1 - step : step; };
  for (std::size_t column = 0; column < sweep.width; column = group.next(column)) {
    typename G::Values own[G::levels], other[G::levels], own_sums[G::levels], other_sums[G::levels];
    group.load_weights(sweep.weights, column, own, other);
    group.load_weights(weight_gradient, column, own_sums, other_sums);
    for (std::size_t row = 0; row < sweep.rows; ++row) {
      typename G::Values values[G::levels], gradient, crossing;
      group.load(inputs[row] + column, values[0]);
#pragma GCC unroll 8
      for (std::size_t step = 1; step < G::levels; ++step) {
        const std::size_t level = level_of(step - 1);
        G::mix(values[step - 1], own[level], other[level], level, values[step]);
      }
      group.load(sweep.from[row] + column, gradient);
#pragma GCC unroll 8
      for (std::size_t done = 0; done < G::levels; ++done) {
        const std::size_t step = G::levels - 1 - done, level = level_of(step);
#pragma GCC unroll 8
        for (std::size_t v = 0; v < G::size; ++v) {
          own_sums[level][v] = hn::MulAdd(gradient[v], values[step][v], own_sums[level][v]);
          other_sums[level][v] =
              hn::MulAdd(gradient[v], G::partner(values[step], v, level), other_sums[level][v]);
          crossing[v] = hn::Mul(other[level][v], gradient[v]);
        }
#pragma GCC unroll 8
        for (std::size_t v = 0; v < G::size; ++v)
          gradient[v] = hn::MulAdd(own[level][v], gradient[v], G::partner(crossing, v, level));
      }
      group.store(gradient, sweep.addend.data == nullptr ? nullptr : sweep.addend[row] + column,
                  sweep.to[row] + column);
    }
#pragma GCC unroll 8
    for (std::size_t level = 0; level < G::levels; ++level) {
      group.store(own_sums[level], nullptr, weight_gradient + group.weight_at(level, column));
      group.store(other_sums[level], nullptr, weight_gradient + group.weight_at(level, column) + sweep.width);
    }
  }
}

}  // namespace lanewise::butterfly::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
