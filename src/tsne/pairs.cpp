// Coordinates lie in two plain arrays in cache. A pair costs a division and 8 operations (16 with the
// cutoff), and arithmetic binds it.
#include "tsne/pairs.hpp"

#include <span>

#include "base/indices.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tsne/pairs.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

/// Rows 0 and 1 of `xy` are padded to whole vectors with points too far away to matter.
double all_pairs_kernel(const Matrix<float>& xy, std::size_t begin, std::size_t end, Matrix<float>& push) {
  const Floats d;
  const Vector one = hn::Set(d, 1.0F);
  double total = 0;
  for (std::size_t i = begin; i < end; ++i) {
    const Vector x = hn::Set(d, xy[0][i]), y = hn::Set(d, xy[1][i]);
    Vector sum = hn::Zero(d), push_x = hn::Zero(d), push_y = hn::Zero(d);
    for (std::size_t j = 0; j < xy.columns(); j += lanes) {
      const Vector dx = hn::Sub(x, hn::Load(d, xy[0] + j)), dy = hn::Sub(y, hn::Load(d, xy[1] + j));
      const Vector q = hn::Div(one, hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, one)));
      const Vector strength = hn::Mul(q, q);
      sum = hn::Add(sum, q);
      push_x = hn::MulAdd(strength, dx, push_x);
      push_y = hn::MulAdd(strength, dy, push_y);
    }
    push[i][0] = lane_sum(d, push_x);
    push[i][1] = lane_sum(d, push_y);
    total += lane_sum(d, sum) - 1.0;
  }
  return total;
}

/// One row of cells. `xy` is in cell order, so three cells side by side are one run.
double near_pairs_kernel(const Matrix<float>& xy, const Groups& cells, std::size_t side, std::size_t cell_row,
                         float cutoff, Matrix<float>& push) {
  const Floats d;
  const Vector one = hn::Set(d, 1.0F), slope = hn::Set(d, 1 / (1 + cutoff * cutoff));
  const Vector four_slopes = hn::Mul(slope, hn::Set(d, 4.0F));
  const float *xs = xy[0], *ys = xy[1];
  Vector sum = hn::Zero(d);
  for (std::size_t cell = cell_row * side + 1; cell < (cell_row + 1) * side - 1; ++cell) {
    for (std::size_t i = cells.start(cell); i < cells.start(cell + 1); ++i) {
      const Vector x = hn::Set(d, xs[i]), y = hn::Set(d, ys[i]);
      Vector push_x = hn::Zero(d), push_y = hn::Zero(d);
      for (const std::size_t middle : {cell - side, cell, cell + side}) {
        const std::size_t end = cells.start(middle + 2);
        for (std::size_t j = cells.start(middle - 1); j < end; j += lanes) {
          const Vector dx = hn::Sub(x, hn::LoadU(d, xs + j)), dy = hn::Sub(y, hn::LoadU(d, ys + j));
          const Vector spread = hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, one));
          const Vector q = hn::Div(one, spread);
          const Vector u = hn::IfThenElseZero(hn::FirstN(d, end - j),
                                              hn::Max(hn::NegMulAdd(spread, slope, one), hn::Zero(d)));
          const Vector u3q = hn::Mul(hn::Mul(u, u), hn::Mul(u, q));
          const Vector strength = hn::Mul(u3q, hn::MulAdd(u, q, four_slopes));
          sum = hn::MulAdd(u3q, u, sum);
          push_x = hn::MulAdd(strength, dx, push_x);
          push_y = hn::MulAdd(strength, dy, push_y);
        }
      }
      push[cells.members()[i]][0] += lane_sum(d, push_x);
      push[cells.members()[i]][1] += lane_sum(d, push_y);
    }
  }
  return lane_sum(d, sum);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(all_pairs_kernel);
HWY_EXPORT(near_pairs_kernel);

namespace {

Matrix<float> split_coordinates(const Matrix<float>& positions, std::span<const std::uint32_t> order) {
  constexpr float far_away = 1e8F;
  Matrix<float> xy(2, round_up(order.size(), 16) + 16, far_away);
  for (std::size_t i = 0; i < order.size(); ++i) {
    xy[0][i] = positions[order[i]][0];
    xy[1][i] = positions[order[i]][1];
  }
  return xy;
}

}  // namespace

double repel_all_pairs(const Matrix<float>& positions, Matrix<float>& push, const Executor& executor) {
  const Matrix<float> xy = split_coordinates(positions, all_indices(positions.rows()));
  return executor.sum(positions.rows(), 128, [&](std::size_t begin, std::size_t end) {
    return HWY_DYNAMIC_DISPATCH(all_pairs_kernel)(xy, begin, end, push);
  });
}

double repel_near_pairs(const Matrix<float>& positions, const Bounds& bounds, float cutoff,
                        Matrix<float>& push, const Executor& executor) {
  // A border of empty cells spares the kernel all edge cases.
  const float per_cell = 1 / cutoff;
  const std::size_t side = static_cast<std::size_t>(bounds.span() * per_cell) + 3;
  Buffer<std::uint32_t> cell_of(positions.rows());
  for (std::size_t i = 0; i < cell_of.size(); ++i) {
    const auto column = static_cast<std::uint32_t>((positions[i][0] - bounds.left) * per_cell);
    const auto row = static_cast<std::uint32_t>((positions[i][1] - bounds.bottom) * per_cell);
    cell_of[i] = (row + 1) * static_cast<std::uint32_t>(side) + column + 1;
  }
  const Groups cells(cell_of, side * side);
  const Matrix<float> xy = split_coordinates(positions, cells.members());
  const double sum = executor.sum(side - 2, 1, [&](std::size_t row, std::size_t) {
    return HWY_DYNAMIC_DISPATCH(near_pairs_kernel)(xy, cells, side, row + 1, cutoff, push);
  });
  return sum - near_kernel(0, cutoff) * static_cast<double>(positions.rows());
}

}  // namespace lanewise
#endif
