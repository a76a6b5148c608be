// Lets C++ read the plain functions of a kernel file, so that the CPU and the devices share them. The file
// keeps its kernels within `#ifdef KERNEL`.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>

#include "base/random.hpp"

#define FUNCTION static inline
#define GLOBAL

namespace lanewise::sim {

using uint = std::uint32_t;
using ulong = std::uint64_t;
struct alignas(16) uint4 {
  uint x, y, z, w;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

using std::cbrt, std::expm1, std::fabs, std::sqrt, std::min, std::max;
inline float sinpi(float x) { return std::sin(std::numbers::pi_v<float> * x); }
inline float cospi(float x) { return std::cos(std::numbers::pi_v<float> * x); }
constexpr ulong draw_bits(ulong key, ulong index) { return mix_bits(key + (index + 1) * 0x9E3779B97F4A7C15); }

/// Structs of 32-bit fields, as a device's array takes them.
template <class Word = uint, class T>
auto as_words(std::span<T> values) {
  using Own = std::conditional_t<std::is_const_v<T>, const Word, Word>;
  return std::span(reinterpret_cast<Own*>(values.data()), values.size_bytes() / sizeof(Word));
}

}  // namespace lanewise::sim
