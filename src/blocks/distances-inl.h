// The distance tile: 4 or 8 rows x 16 targets in registers. Each coordinate pair costs a subtraction and a
// multiply-add, which bind it. The usual |a|^2 - 2ab + |b|^2 would cancel for tight, far-off groups.
#if defined(LANEWISE_BLOCKS_DISTANCES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef LANEWISE_BLOCKS_DISTANCES_INL_H_
#undef LANEWISE_BLOCKS_DISTANCES_INL_H_
#else
#define LANEWISE_BLOCKS_DISTANCES_INL_H_
#endif

#include <array>

#include "blocks/distances.hpp"
#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

constexpr std::size_t panel_vectors = Panels::width / lanes;
/// Eight sums keep two multiply-add units busy.
constexpr std::size_t tile_height = panel_vectors == 1 ? 8 : 4;

using TileRows = std::array<const float*, tile_height>;
using DistanceTile = Vector[tile_height][panel_vectors];

template <std::size_t height>
HWY_INLINE void compute_tile(const std::array<const float*, height>& rows, const float* panel,
                             std::size_t columns, Vector (&tile)[height][panel_vectors]) {
  const Floats d;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < height * panel_vectors; ++i) {
    tile[i / panel_vectors][i % panel_vectors] = hn::Zero(d);
  }
  for (std::size_t c = 0; c < columns; ++c, panel += Panels::width) {
#pragma GCC unroll 8
    for (std::size_t r = 0; r < height; ++r) {
      const Vector value = hn::Set(d, rows[r][c]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < panel_vectors; ++v) {
        const Vector difference = hn::Sub(hn::Load(d, panel + v * lanes), value);
        tile[r][v] = hn::MulAdd(difference, difference, tile[r][v]);
      }
    }
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
