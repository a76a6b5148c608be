// Squared Euclidean distances from rows to a packed set of targets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace lanewise {

/// Points in groups of 16, column after column, so that one vector holds one coordinate of many points.
class Panels {
 public:
  static constexpr std::size_t width = 16;
  /// In a list of rows, a place that stays empty. Empty places are infinitely far from everything.
  static constexpr std::uint32_t empty = UINT32_MAX;

  Panels() = default;
  explicit Panels(const Matrix<float>& points);
  Panels(const Matrix<float>& points, std::span<const std::uint32_t> rows);
  Panels(const Matrix<float>& points, std::span<const std::uint32_t> rows, const Executor& executor);

  /// A multiple of `width`.
  std::size_t places() const { return ids_.size(); }
  /// The panel that starts at this place.
  const float* at(std::size_t place) const { return values_.data() + place * columns_; }
  /// The row in each place.
  const std::uint32_t* ids() const { return ids_.data(); }

  /// For panels that travel: one whose values are unset, those values, and new ids for all rows.
  Panels(std::size_t columns, std::span<const std::uint32_t> rows);
  std::span<float> values() { return values_; }
  void number_from(std::size_t first) {
    for (std::uint32_t& id : ids_) id += id == empty ? 0 : first;
  }

 private:
  void fill(const Matrix<float>& points, std::size_t begin, std::size_t end);

  std::size_t columns_ = 0;
  Buffer<std::uint32_t> ids_;
  Buffer<float> values_;
};

/// (end - begin) x targets.places() distances, on the calling thread.
Matrix<float> squared_distances(const Matrix<float>& points, std::size_t begin, std::size_t end,
                                const Panels& targets);

/// Of so many distances, among so many rows that are each read once.
inline Work distance_work(std::size_t distances, std::size_t rows, std::size_t columns) {
  return {2 * static_cast<double>(distances) * static_cast<double>(columns),
          static_cast<double>(sizeof(float) * rows * columns)};
}

struct Nearest {
  /// The lowest of the nearest places.
  Buffer<std::uint32_t> place;
  Buffer<float> squared_distance;
};

Nearest find_nearest(const Matrix<float>& points, const Panels& targets, const Executor& executor);

}  // namespace lanewise
