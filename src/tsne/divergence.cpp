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

double divergence_kernel(const Affinities& p, const Matrix<float>& positions, std::size_t begin,
                         std::size_t end) {
  const Floats d;
  Buffer<float> values, spreads;
  double total = 0;
  for (std::size_t i = begin; i < end; ++i) {
    const auto row = p[i];
    values.assign(round_up(row.size(), lanes), 0.0F);
    spreads.assign(values.size(), 1.0F);
    for (std::size_t j = 0; j < row.size(); ++j) {
      const float dx = positions[i][0] - positions[row[j].column][0];
      const float dy = positions[i][1] - positions[row[j].column][1];
      values[j] = row[j].value;
      spreads[j] = 1 + dx * dx + dy * dy;
    }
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

double kl_divergence(const Affinities& p, const Matrix<float>& positions, double z,
                     const Executor& executor) {
  const double sum = executor.sum(p.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    return HWY_DYNAMIC_DISPATCH(divergence_kernel)(p, positions, begin, end);
  });
  // Rounding can take a perfect fit just below zero.
  return std::max(0.0, sum + std::log(z));
}

}  // namespace lanewise
#endif
