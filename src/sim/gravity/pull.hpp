// The kernels' types and functions in either precision, and the CPU's vector form of their sums.
#pragma once

#include <array>

#include "sim/kernel_words.hpp"

namespace lanewise::sim {

template <class real>
struct GravityKernels {
#include "sim/gravity/gravity.cl"
};

template <class T>
using Body = typename GravityKernels<T>::Body;

constexpr std::size_t team_size = 1 << TEAM_BITS;

/// Of a softening: one over its root's cube stays within the type, and it within float32.
template <class T>
constexpr double least_square = sizeof(T) == 4 ? 1e-24 : 1e-36;

/// What all sources do to a team of them.
template <class T>
struct Pull {
  std::span<const Body<T>> sources;
  std::size_t first, count;
  /// Above 0, so that a body's pull on itself is 0.
  T softening_squared;
  bool wants_potential;
  /// Each member's x, y and z, or in the first its potential.
  alignas(64) std::array<std::array<T, team_size>, 3> sums = {};
};

void add_up(Pull<float>& pull);
void add_up(Pull<double>& pull);

}  // namespace lanewise::sim
