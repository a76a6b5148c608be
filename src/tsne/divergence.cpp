// Runs once: a gather and a vector logarithm for each entry.
#include "tsne/divergence.hpp"

#include <algorithm>
#include <cmath>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tsne/divergence.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

double divergence_kernel(const AttractionTile& tile, const Matrix<float>& positions) {
  const Floats d;
  const Matrix<float> near = take_rows(positions, tile.columns);
  const AttractionTile::Group* group = tile.groups.data();
  Buffer<float> values, spreads;
  double total = 0;
  for (std::size_t r = 0; r < tile.rows.size(); ++r) {
    const std::size_t size = tile.rows[r].groups * AttractionTile::group_size;
    values.assign(round_up(size + tile.overflow.size(), lanes), 0.0F);
    spreads.assign(values.size(), 1.0F);
    const auto set = [&, own = positions[tile.first_row + r]](std::size_t j, const float* other,
                                                              float value) {
      const float dx = own[0] - other[0], dy = own[1] - other[1];
      values[j] = value, spreads[j] = 1 + dx * dx + dy * dy;
    };
    for (std::size_t j = 0; j < size; j += AttractionTile::group_size, ++group) {
      for (std::size_t i = 0; i < AttractionTile::group_size; ++i)
        set(j + i, near[group->places[i]], tile.rows[r].unit * static_cast<float>(group->weights[i]));
    }
    for (std::size_t j = 0; j < tile.overflow.size(); ++j)
      set(size + j, positions[tile.overflow[j].column], tile.overflow[j].value);
    Vector sum = hn::Zero(d);
    for (std::size_t j = 0; j < values.size(); j += lanes) {
      const Vector value = hn::Load(d, &values[j]);
      const Vector ratio = hn::Max(hn::Mul(value, hn::Load(d, &spreads[j])), hn::Set(d, 1e-30F));
      sum = hn::MulAdd(value, hn::Log(d, ratio), sum);
    }
    total += lane_sum(d, sum);
  }
  return total;
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(divergence_kernel);

double kl_divergence(const Attraction& p, const Matrix<float>& positions, double z, const Executor& executor,
                     Ranks& ranks) {
  const double sum = executor.sum(p.tiles().size(), 1, [&](std::size_t tile, std::size_t) {
    return HWY_DYNAMIC_DISPATCH(divergence_kernel)(p.tiles()[tile], positions);
  });
  // Rounding can take a perfect fit just below zero.
  return std::max(0.0, ranks.sum(sum) + std::log(z));
}

}  // namespace lanewise
#endif
