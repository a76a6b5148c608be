// One four-lane vector holds a point's weights along an axis. Spreading costs 4 read-modify-writes and
// about 25 operations a point, sampling 4 loads and about 45; instruction issue binds both.
#include "tsne/grid.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tsne/grid.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

HWY_INLINE Vector4 spline_weights(Vector4 t) {
  const Floats4 d;
  const Vector4 linear = hn::MulAdd(hn::Load(d, spline[0]), t, hn::Load(d, spline[1]));
  return hn::MulAdd(hn::MulAdd(linear, t, hn::Load(d, spline[2])), t, hn::Load(d, spline[3]));
}

HWY_INLINE Vector4 spline_slopes(Vector4 t) {
  const Floats4 d;
  const Vector4 linear = hn::MulAdd(hn::Mul(hn::Load(d, spline[0]), hn::Set(d, 3.0F)), t,
                                    hn::Mul(hn::Load(d, spline[1]), hn::Set(d, 2.0F)));
  return hn::MulAdd(linear, t, hn::Load(d, spline[2]));
}

/// Finds, for some points, the first of their 4 x 4 nodes and how far they are past the second.
struct Located {
  static constexpr std::size_t capacity = 256;

  Located(const float* points, std::size_t count, const GridFrame& frame) {
    const float left = frame.left + frame.spacing, bottom = frame.bottom + frame.spacing;
    const float per_node = 1 / frame.spacing;
    for (std::size_t i = 0; i < count; ++i) {
      const float x = (points[2 * i] - left) * per_node, y = (points[2 * i + 1] - bottom) * per_node;
      column[i] = static_cast<std::int32_t>(x);
      row[i] = static_cast<std::int32_t>(y);
      past_x[i] = x - static_cast<float>(column[i]);
      past_y[i] = y - static_cast<float>(row[i]);
      constexpr std::int32_t steps = SelfEffect::steps;
      subcell[i] =
          static_cast<std::int32_t>(past_y[i] * steps) * steps + static_cast<std::int32_t>(past_x[i] * steps);
    }
  }

  std::int32_t column[capacity], row[capacity], subcell[capacity];
  float past_x[capacity], past_y[capacity];
};

void spread_kernel(const float* points, std::size_t count, const GridFrame& frame, Matrix<float>& grid) {
  const Floats4 d;
  float* const nodes = grid[0];
  const std::size_t side = grid.columns();
  for (std::size_t first = 0; first < count; first += Located::capacity) {
    const std::size_t size = std::min(Located::capacity, count - first);
    const Located at(points + 2 * first, size, frame);
    for (std::size_t i = 0; i < size; ++i) {
      const Vector4 across = spline_weights(hn::Set(d, at.past_x[i]));
      const Vector4 up = spline_weights(hn::Set(d, at.past_y[i]));
      float* node = nodes + at.row[i] * side + at.column[i];
      const auto add = [&](std::size_t row, Vector4 weight) HWY_ATTR {
        hn::StoreU(hn::MulAdd(across, weight, hn::LoadU(d, node + row * side)), d, node + row * side);
      };
      add(0, hn::Broadcast<0>(up));
      add(1, hn::Broadcast<1>(up));
      add(2, hn::Broadcast<2>(up));
      add(3, hn::Broadcast<3>(up));
    }
  }
}

HWY_INLINE Vector4 blend_rows(const Vector4 (&rows)[4], Vector4 weights) {
  return hn::Add(hn::MulAdd(rows[0], hn::Broadcast<0>(weights), hn::Mul(rows[1], hn::Broadcast<1>(weights))),
                 hn::MulAdd(rows[2], hn::Broadcast<2>(weights), hn::Mul(rows[3], hn::Broadcast<3>(weights))));
}

double sample_kernel(const Matrix<float>& grid, const GridFrame& frame, const float* self_slopes,
                     const float* points, std::size_t count, float* push) {
  const Floats4 d;
  const hn::Half<Floats4> pair;
  const float* const nodes = grid[0];
  const std::size_t side = grid.columns();
  const auto to_push = hn::Set(pair, -0.5F / frame.spacing);
  double total = 0;
  for (std::size_t first = 0; first < count; first += Located::capacity) {
    const std::size_t size = std::min(Located::capacity, count - first);
    const Located at(points + 2 * first, size, frame);
    Vector4 potential = hn::Zero(d);
    for (std::size_t i = 0; i < size; ++i) {
      const float* node = nodes + at.row[i] * side + at.column[i];
      const Vector4 rows[4] = {hn::LoadU(d, node), hn::LoadU(d, node + side), hn::LoadU(d, node + 2 * side),
                               hn::LoadU(d, node + 3 * side)};
      const Vector4 x = hn::Set(d, at.past_x[i]), y = hn::Set(d, at.past_y[i]);
      const Vector4 level = blend_rows(rows, spline_weights(y)), across = spline_weights(x);
      potential = hn::MulAdd(level, across, potential);
      const Vector4 slope_x = hn::Mul(level, spline_slopes(x));
      const Vector4 slope_y = hn::Mul(blend_rows(rows, spline_slopes(y)), across);
      const Vector4 halves =
          hn::Add(hn::InterleaveLower(d, slope_x, slope_y), hn::InterleaveUpper(d, slope_x, slope_y));
      const auto slope = hn::Add(hn::LowerHalf(pair, halves), hn::UpperHalf(pair, halves));
      const auto own = hn::LoadU(pair, self_slopes + 2 * at.subcell[i]);
      hn::StoreU(hn::Mul(hn::Sub(slope, own), to_push), pair, push + 2 * (first + i));
    }
    total += lane_sum(d, potential);
  }
  return total;
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(spread_kernel);
HWY_EXPORT(sample_kernel);

// Points are sorted into bands of grid rows. Bands two apart never touch the same node, so the even bands
// and then the odd ones run in parallel, and every node adds its charges in one fixed order.
void spread_points(const Matrix<float>& positions, const GridFrame& frame, Matrix<float>& grid,
                   Matrix<float>& sorted, const Executor& executor) {
  constexpr std::size_t band_rows = 8;
  const std::size_t bands = ceil_div(grid.rows(), band_rows);
  const float per_band = 1 / (frame.spacing * band_rows);
  const std::size_t grain = std::max<std::size_t>(4096, ceil_div(positions.rows(), 64));
  if (sorted.rows() != positions.rows()) sorted = {positions.rows(), 2};
  const auto chunk_starts =
      executor.map_chunks(positions.rows(), grain, [&](std::size_t begin, std::size_t end) {
        Buffer<std::int32_t> band_of(end - begin);
        const float* points = positions[begin];
        for (std::size_t i = 0; i < band_of.size(); ++i) {
          band_of[i] = static_cast<std::int32_t>((points[2 * i + 1] - frame.bottom) * per_band);
        }
        std::vector<std::uint32_t> starts(bands + 2);
        for (const std::int32_t band : band_of) ++starts[band + 2];
        starts[0] = static_cast<std::uint32_t>(begin);
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        float* out = sorted[0];
        for (std::size_t i = 0; i < band_of.size(); ++i) {
          const std::size_t place = starts[band_of[i] + 1]++;
          out[2 * place] = points[2 * i];
          out[2 * place + 1] = points[2 * i + 1];
        }
        return starts;
      });
  for (std::size_t parity = 0; parity < 2; ++parity) {
    executor.parallel_for((bands + 1 - parity) / 2 + 1 - parity, 1, [&](std::size_t pair, std::size_t) {
      const std::size_t band = 2 * pair + parity;
      if (parity == 0) {
        // Each even band clears its own rows and half of each neighbour's.
        const std::size_t first = std::max(band * band_rows, band_rows / 2) - band_rows / 2;
        const std::size_t last = band * band_rows + band_rows * 3 / 2;
        std::fill(grid[std::min(first, grid.rows())], grid[std::min(last, grid.rows())], 0.0F);
      }
      if (band >= bands) return;
      for (const auto& starts : chunk_starts) {
        if (starts[band] == starts[band + 1]) continue;
        HWY_DYNAMIC_DISPATCH(spread_kernel)
        (sorted[starts[band]], starts[band + 1] - starts[band], frame, grid);
      }
    });
  }
}

SelfEffect::SelfEffect(const Matrix<float>& response) : slopes(steps * steps, 2) {
  // Along one axis: how much of a point's weights, and of their slopes, lie 0 to 3 nodes from its weights.
  double overlap[steps][4] = {}, slope_overlap[steps][4] = {};
  for (std::size_t step = 0; step < steps; ++step) {
    const double t = (static_cast<double>(step) + 0.5) / steps;
    for (int a = 0; a < 4; ++a) {
      for (int b = 0; b < 4; ++b) {
        overlap[step][std::abs(a - b)] += spline_weight(a, t) * spline_weight(b, t);
        slope_overlap[step][std::abs(a - b)] += spline_slope(a, t) * spline_weight(b, t);
      }
    }
  }
  const auto weigh = [&](const double* along_x, const double* along_y) {
    double sum = 0;
    for (std::size_t i = 0; i < 16; ++i) sum += response[i / 4][i % 4] * along_y[i / 4] * along_x[i % 4];
    return sum;
  };
  for (std::size_t i = 0; i < steps * steps; ++i) {
    const std::size_t x = i % steps, y = i / steps;
    slopes[i][0] = static_cast<float>(weigh(slope_overlap[x], overlap[y]));
    slopes[i][1] = static_cast<float>(weigh(overlap[x], slope_overlap[y]));
    mean_potential += weigh(overlap[x], overlap[y]) / (steps * steps);
  }
}

double sample_potential(const Matrix<float>& grid, const GridFrame& frame, const SelfEffect& self,
                        const Matrix<float>& positions, Matrix<float>& push, const Executor& executor) {
  const double sum = executor.sum(positions.rows(), 2048, [&](std::size_t begin, std::size_t end) {
    return HWY_DYNAMIC_DISPATCH(sample_kernel)(grid, frame, self.slopes[0], positions[begin], end - begin,
                                               push[begin]);
  });
  return sum - self.mean_potential * static_cast<double>(positions.rows());
}

}  // namespace lanewise
#endif
