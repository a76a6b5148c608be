// Rows of values, a fixed step apart.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>

#include "base/executor.hpp"

namespace lanewise::butterfly {

template <class T>
struct Rows {
  T* data = nullptr;
  std::size_t pitch = 0;
  /// The values that exist in each; further ones count as 0.
  std::size_t width = 0;

  T* operator[](std::size_t row) const { return data + row * pitch; }
  Rows from_row(std::size_t row) const { return {data == nullptr ? data : (*this)[row], pitch, width}; }
  Rows columns(std::size_t first, std::size_t most) const {
    return {data == nullptr ? data : data + first, pitch, std::min(most, width - first)};
  }
  operator Rows<const T>() const { return {data, pitch, width}; }
};

template <class T>
Rows<T> packed_rows(T* data, std::size_t width) {
  return {data, width, width};
}

/// An odd number of cache lines, so that the rows of one column fall into different sets of the cache.
template <class T>
constexpr std::size_t scratch_pitch(std::size_t width) {
  constexpr std::size_t line = 64 / sizeof(T);
  return (ceil_div(width, line) | 1) * line;
}

/// to = from + addend, where the addend may be absent, or `to` itself.
template <class T>
void copy_rows(std::type_identity_t<Rows<const T>> from, std::size_t rows, Rows<T> to,
               std::type_identity_t<Rows<const T>> addend = {}) {
  const std::size_t shared = std::min(from.width, to.width);
  for (std::size_t row = 0; row < rows; ++row) {
    if (addend.data == nullptr)
      std::copy_n(from[row], shared, to[row]);
    else
      std::transform(from[row], from[row] + shared, addend[row], to[row], std::plus());
    std::fill(to[row] + shared, to[row] + to.width, T{0});
  }
}

/// The rows themselves if they have the room's width, and else a padded copy.
template <class T>
Rows<const T> at_full_width(Rows<const T> rows, std::size_t count, Rows<T> room) {
  if (rows.width == room.width) return rows;
  copy_rows(rows, count, room);
  return room;
}

}  // namespace lanewise::butterfly
