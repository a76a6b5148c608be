// The CPU's kernels for one butterfly, on a few rows that stay in its cache.
#pragma once

#include "butterfly/rows.hpp"

namespace lanewise::butterfly {

/// Narrower butterflies are widened by levels that change nothing.
constexpr std::size_t least_level_width = 64;

template <class T>
struct LevelTile {
  const T* weights;
  std::size_t width;
  bool descending;
  std::size_t rows;
  /// Room for `rows` of `scratch_pitch(width)`: once forward, and `backward_scratch_tiles` times backward.
  T* scratch;
  Rows<const T> input = {};
  /// Forward the outputs, and backward the input's gradient, which may be absent. The addend goes into it.
  Rows<T> result = {};
  Rows<const T> addend = {};
  /// Only backward. The weights' gradient is added to.
  Rows<const T> output_gradient = {};
  T* weight_gradient = nullptr;
};

constexpr std::size_t backward_scratch_tiles(std::size_t levels) { return levels / 2 + 2; }

void levels_forward(const LevelTile<float>& tile);
void levels_forward(const LevelTile<double>& tile);
void levels_backward(const LevelTile<float>& tile);
void levels_backward(const LevelTile<double>& tile);

/// All three have room for `count` rounded up to 16.
void cosines_and_sines(const float* angles, std::size_t count, float* cosines, float* sines);
void cosines_and_sines(const double* angles, std::size_t count, double* cosines, double* sines);

}  // namespace lanewise::butterfly
