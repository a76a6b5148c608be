// Lanes run down a column. A gap within the column is a running maximum, which takes a shuffle and a maximum
// for each doubling of the lanes: about 20 operations a vector in all.
#include "align/sweep.hpp"

#include <bit>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "align/sweep.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {
using namespace align;

/// Each lane gets the largest of itself and the earlier ones.
HWY_INLINE IntVector running_max(IntVector v) {
  const Ints d;
#pragma GCC unroll 4
  for (std::int32_t distance = 1; distance < std::int32_t{lanes}; distance *= 2) {
    const IntVector from = hn::Max(hn::Iota(d, -distance), hn::Zero(d));
    v = hn::Max(v, hn::TableLookupLanes(v, hn::IndicesFromVec(d, from)));
  }
  return v;
}

BestCell sweep_kernel(const Matrix<std::int32_t>& scores, GapCosts gaps, std::span<const Code> letters,
                      std::size_t height, Matrix<std::int32_t>& columns, const Executor& executor) {
  const Ints d;
  const std::size_t gap_offset = ColumnLayout(scores.columns()).padded_rows;
  const IntVector open = hn::Set(d, gaps.open), extend = hn::Set(d, gaps.extend);
  // Raised by these, a gap keeps its value from lane to lane.
  const IntVector rise = hn::Mul(hn::Iota(d, 0), extend), fall = hn::Add(rise, open);
  const IntVector whole_rise = hn::Set(d, gaps.extend * std::int32_t{lanes});
  const auto last_lane = hn::IndicesFromVec(d, hn::Set(d, lanes - 1));
  BestCell best;
  for (std::size_t j = 0, slot = 0; j < letters.size(); ++j) {
    if (j % 16 == 0) executor.check_cancelled();
    const std::int32_t* before = columns[slot] + ColumnLayout::cell(1);
    slot = slot + 1 == columns.rows() ? 0 : slot + 1;
    std::int32_t* column = columns[slot] + ColumnLayout::cell(1);
    column[-1] = 0;
    const std::int32_t* letter_scores = scores[letters[j]];
    IntVector from_above = hn::Zero(d), highest = hn::Zero(d);
    for (std::size_t i = 0; i < height; i += lanes) {
      const IntVector opened = hn::Sub(hn::Load(d, before + i), open);
      const IntVector gap = hn::Sub(hn::Max(hn::Load(d, before + gap_offset + i), opened), extend);
      const IntVector matched = hn::Add(hn::LoadU(d, before + i - 1), hn::Load(d, letter_scores + i));
      const IntVector cell = hn::Max(hn::Max(matched, hn::Zero(d)), gap);
      const IntVector within = running_max(hn::Add(cell, rise));
      hn::Store(hn::Max(cell, hn::Sub(hn::Max(within, from_above), fall)), d, column + i);
      hn::Store(gap, d, column + gap_offset + i);
      from_above = hn::Sub(hn::Max(from_above, hn::TableLookupLanes(within, last_lane)), whole_rise);
      highest = hn::Max(highest, cell);
    }
    if (hn::AllFalse(d, hn::Gt(highest, hn::Set(d, best.score)))) continue;
    best = {lane_max(d, highest), 1, j + 1};
    std::uint64_t equal = 0;
    while ((equal = mask_bits(d, hn::Eq(hn::Load(d, column + best.row - 1), hn::Set(d, best.score)))) == 0)
      best.row += lanes;
    best.row += std::countr_zero(equal);
  }
  return best;
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(sweep_kernel);

align::BestCell align::sweep_columns(const Matrix<std::int32_t>& scores, GapCosts gaps,
                                     std::span<const Code> letters, std::size_t height,
                                     Matrix<std::int32_t>& columns, const Executor& executor) {
  return HWY_DYNAMIC_DISPATCH(sweep_kernel)(scores, gaps, letters, height, columns, executor);
}

}  // namespace lanewise
#endif
