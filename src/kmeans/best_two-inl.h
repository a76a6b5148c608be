// The two nearest centres of rows with few columns. Rows lie one to a lane and meet each centre by
// |x|^2 - 2xc + |c|^2: one multiply-add a column, which binds it, and five cheap operations. A row whose best
// two are within that form's rounding is decided again by differences. Compiled once per target.
#if defined(LANEWISE_KMEANS_BEST_TWO_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef LANEWISE_KMEANS_BEST_TWO_INL_H_
#undef LANEWISE_KMEANS_BEST_TWO_INL_H_
#else
#define LANEWISE_KMEANS_BEST_TWO_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/executor.hpp"
#include "kmeans/difference-inl.h"
#include "kmeans/points.hpp"
#include "kmeans/tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

constexpr std::size_t block_rows = 64;
constexpr std::size_t row_vectors = 2;
constexpr std::size_t strip_rows = row_vectors * lanes;

/// Squared distances as the bits of floats, whose lowest bits hold the centre. Integer comparisons order
/// them, and leave the multiply-add units free.
struct BestTwo {
  HWY_INLINE BestTwo() {
    for (std::size_t v = 0; v < row_vectors; ++v) first[v] = second[v] = hn::Set(Ints(), 0x7F000000);
  }

  IntVector first[row_vectors];
  IntVector second[row_vectors];
};

HWY_INLINE BestTwo find_best_two(const float* columns_first, std::size_t columns, const float* lengths,
                                 const Matrix<float>& tiles, std::size_t first_place,
                                 std::int32_t place_bits) {
  const Floats d;
  const Ints di;
  BestTwo best;
  for (std::size_t t = 0; t < tiles.rows(); ++t) {
    const float* tile = tiles[t];
    Vector sums[tile_centers * row_vectors];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < tile_centers * row_vectors; ++i)
      sums[i] = hn::Add(hn::Set(d, tile[i / row_vectors]), hn::Load(d, lengths + i % row_vectors * lanes));
    const float* column = columns_first;
    for (std::size_t c = 0; c < columns; ++c, column += block_rows) {
      tile += tile_centers;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < tile_centers * row_vectors; ++i) {
        sums[i] = hn::MulAdd(hn::Set(d, tile[i / row_vectors]), hn::Load(d, column + i % row_vectors * lanes),
                             sums[i]);
      }
    }
    const IntVector value_bits = hn::Set(di, ~place_bits & INT32_MAX);
    IntVector place = hn::Set(di, static_cast<std::int32_t>(first_place + t * tile_centers));
#pragma GCC unroll 4
    for (std::size_t j = 0; j < tile_centers; ++j, place = hn::Add(place, hn::Set(di, 1))) {
      for (std::size_t v = 0; v < row_vectors; ++v) {
        const IntVector key = hn::OrAnd(place, hn::BitCast(di, sums[j * row_vectors + v]), value_bits);
        best.second[v] = hn::Min(best.second[v], hn::Max(best.first[v], key));
        best.first[v] = hn::Min(best.first[v], key);
      }
    }
  }
  return best;
}

/// Transposes up to a block of rows, which are padded to 8 columns, and gives their squared lengths.
HWY_INLINE void turn_block(const Matrix<float>& rows, std::size_t count, Matrix<float>& turned,
                           float* lengths) {
  const Floats d;
  for (std::size_t i = 0; i < count; i += 8) {
    for (std::size_t c = 0; c < rows.columns(); c += 8)
      transpose8(rows[i] + c, rows.columns(), turned[c] + i, block_rows);
  }
  for (std::size_t i = 0; i < round_up(count, strip_rows); i += lanes) {
    Vector sum = hn::Zero(d);
    for (std::size_t c = 0; c < rows.columns(); ++c)
      sum = hn::MulAdd(hn::Load(d, turned[c] + i), hn::Load(d, turned[c] + i), sum);
    hn::Store(sum, d, lengths + i);
  }
}

/// Up to `strip_rows` rows, as `find_best_two` takes them.
struct Strip {
  std::span<const std::uint32_t> rows;
  const float *columns_first, *lengths;
  const Matrix<float>& block;
  std::size_t first_in_block;

  const float* values(std::size_t i) const { return block[first_in_block + i]; }
};

/// Loads the rows a block at a time, and fetches the next block while the strips of this one are visited.
template <class Visit>
HWY_INLINE void for_each_strip(const Points& points, std::span<const std::uint32_t> rows,
                               const Visit& visit) {
  const std::size_t width = round_up(points.columns(), 8);
  Matrix<float> loaded(block_rows, width, 0.0F), turned(width, block_rows, 0.0F);
  HWY_ALIGN float lengths[block_rows];
  while (!rows.empty()) {
    const auto block = rows.first(std::min(block_rows, rows.size()));
    rows = rows.subspan(block.size());
    points.load(block, loaded[0], width);
    turn_block(loaded, block.size(), turned, lengths);
    for (std::size_t i = 0; i < block.size(); i += strip_rows) {
      if (i < rows.size()) points.prefetch(rows.subspan(i, std::min(strip_rows, rows.size() - i)));
      visit(Strip{block.subspan(i, std::min(strip_rows, block.size() - i)), turned[0] + i, lengths + i,
                  loaded, i});
    }
  }
}

/// A sum is off by at most (columns + 4) roundings of (|x| + |c|)^2, and |c| is at most |x| + their distance.
struct KeyRounding {
  KeyRounding(std::size_t columns, std::size_t places)
      : place_bits(static_cast<std::int32_t>(std::bit_ceil(places) - 1)),
        unit(static_cast<float>(columns + 4) * 0x1p-24F),
        share(2 * unit + static_cast<float>(place_bits + 8) * 0x1p-22F) {}

  /// The second key's centre is at least this much farther than the first's.
  HWY_INLINE Vector gap(IntVector first, IntVector second, Vector squared_length) const {
    const Floats d;
    const Vector error = hn::Mul(hn::Set(d, 9 * unit), squared_length);
    const Vector near = hn::BitCast(d, first), far = hn::BitCast(d, second);
    const Vector most = hn::Add(hn::MulAdd(near, hn::Set(d, share), near), error);
    const Vector least = hn::Max(hn::Sub(hn::NegMulAdd(far, hn::Set(d, share), far), error), hn::Zero(d));
    return hn::Sub(hn::Sqrt(least), hn::Sqrt(most));
  }

  std::int32_t place_bits;
  float unit, share;
};

/// Returns the gap to the second nearest.
HWY_INLINE float decide_by_differences(const float* values, const Matrix<float>& centers,
                                       std::uint32_t& label) {
  float first = INFINITY, second = 1e37F;
  for (std::uint32_t j = 0; j < centers.rows(); ++j) {
    const float distance = squared_difference(values, centers[j], centers.columns());
    if (j > 0) second = std::min(second, std::max(first, distance));
    if (distance < first) label = j;
    first = std::min(first, distance);
  }
  return 0.99999F * std::sqrt(second) - 1.00001F * std::sqrt(first);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
