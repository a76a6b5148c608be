// Three passes, each on strips that stay in cache: down the columns; along the rows, where the spectrum is
// multiplied and transformed back without being stored; and up the columns. Two real columns travel as one
// complex one and the padding is never stored, so a side of m costs 3m transforms of length 2m.
#include "blocks/convolution.hpp"

#include <algorithm>
#include <numbers>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/convolution.cpp"
#include <hwy/foreach_target.h>

#include "blocks/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

// Eight frequencies of a strip's left half (real, imaginary) and then of its right half.
constexpr std::size_t block_stride = 2 * fft_element;

void forward_kernel(const FftPlan& plan, float* data) { transform<false>(plan, data); }

void columns_forward(const FftPlan& plan, const Matrix<float>& grid, std::size_t column,
                     Matrix<float>& halfway) {
  const std::size_t side = grid.rows();
  Matrix<float> strip(plan.length, fft_element);
  for (std::size_t y = 0; y < side; ++y)
    hwy::CopyBytes<fft_element * sizeof(float)>(grid[y] + column, strip[y]);
  std::fill(strip[side], strip[plan.length], 0.0F);
  transform<false>(plan, strip[0]);
  for (std::size_t group = 0; group < halfway.rows(); ++group) {
    HWY_ALIGN float block[fft_batch * block_stride];
    for (std::size_t i = 0; i < fft_batch; ++i) {
      const std::size_t k = group * fft_batch + i;
      for (std::size_t lane = 0; lane < fft_batch; lane += lanes8) {
        const Complex8 z = load_complex(strip[plan.place[k]] + lane);
        const Complex8 mirror = load_complex(strip[plan.place[k == 0 ? 0 : plan.length - k]] + lane);
        float* out = block + i * block_stride + lane;
        store_complex({hn::Add(z.re, mirror.re), hn::Sub(z.im, mirror.im)}, out);
        store_complex({hn::Add(z.im, mirror.im), hn::Sub(mirror.re, z.re)}, out + fft_element);
      }
    }
    for (std::size_t part = 0; part < 4; ++part) {
      float* out = halfway[group] + (column + part / 2 * fft_batch) * fft_element + part % 2 * fft_batch;
      transpose8(block + part * fft_batch, block_stride, out, fft_element);
    }
  }
}

void filter_rows(const FftPlan& plan, const float* spectrum, float* rows) {
  const std::size_t stored = plan.length / 2 * fft_element;
  Buffer<float> strip(2 * stored);
  std::fill(std::copy_n(rows, stored, strip.begin()), strip.end(), 0.0F);
  transform<false>(plan, strip.data());
  for (std::size_t i = 0; i < plan.length; ++i) {
    for (std::size_t lane = 0; lane < fft_batch; lane += lanes8) {
      float* element = strip.data() + i * fft_element + lane;
      const Complex8 z = load_complex(element);
      const Vector8 factor = hn::Load(Floats8(), spectrum + i * fft_batch + lane);
      store_complex({hn::Mul(z.re, factor), hn::Mul(z.im, factor)}, element);
    }
  }
  transform<true>(plan, strip.data());
  std::copy_n(strip.begin(), stored, rows);
}

void columns_back(const FftPlan& plan, const Matrix<float>& halfway, std::size_t column,
                  Matrix<float>& grid) {
  const std::size_t side = grid.rows();
  Matrix<float> strip(plan.length, fft_element);
  for (std::size_t group = 0; group < halfway.rows(); ++group) {
    HWY_ALIGN float block[fft_batch * block_stride];
    for (std::size_t part = 0; part < 4; ++part) {
      const float* in = halfway[group] + (column + part / 2 * fft_batch) * fft_element + part % 2 * fft_batch;
      transpose8(in, fft_element, block + part * fft_batch, block_stride);
    }
    for (std::size_t k = group * fft_batch; k < std::min((group + 1) * fft_batch, side + 1); ++k) {
      for (std::size_t lane = 0; lane < fft_batch; lane += lanes8) {
        const float* in = block + k % fft_batch * block_stride + lane;
        const Complex8 left = load_complex(in), right = load_complex(in + fft_element);
        store_complex({hn::Add(left.re, right.im), hn::Sub(right.re, left.im)},
                      strip[plan.place[k == 0 ? 0 : plan.length - k]] + lane);
        store_complex(plus_i(left, right), strip[plan.place[k]] + lane);
      }
    }
  }
  transform<true>(plan, strip[0]);
  for (std::size_t y = 0; y < side; ++y)
    hwy::CopyBytes<fft_element * sizeof(float)>(strip[y], grid[y] + column);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(forward_kernel);
HWY_EXPORT(columns_forward);
HWY_EXPORT(filter_rows);
HWY_EXPORT(columns_back);

namespace {

/// Transforms each column of a square, continued evenly to the plan's length, and transposes the result.
/// Even real sequences have real spectra, so the imaginary parts carry eight more columns.
Matrix<float> transform_even(const FftPlan& plan, const Matrix<float>& square, const Executor& executor) {
  const std::size_t size = square.rows();
  Matrix<float> result(size, size);
  executor.parallel_for(size, fft_element, [&](std::size_t begin, std::size_t end) {
    Matrix<float> strip(plan.length, fft_element, 0.0F);
    for (std::size_t y = 0; y < plan.length; ++y) {
      std::copy_n(square[std::min(y, plan.length - y)] + begin, end - begin, strip[y]);
    }
    HWY_DYNAMIC_DISPATCH(forward_kernel)(plan, strip[0]);
    for (std::size_t x = begin; x < end; ++x) {
      for (std::size_t k = 0; k < size; ++k) result[x][k] = strip[plan.place[k]][x - begin];
    }
  });
  return result;
}

}  // namespace

std::size_t GridConvolution::side_for(std::size_t nodes) {
  std::size_t side = round_up(nodes, fft_element);
  while (!FftPlan::supports(side)) side += fft_element;
  return side;
}

GridConvolution::GridConvolution(std::size_t side,
                                 const std::function<double(std::size_t, std::size_t)>& kernel,
                                 const std::function<double(double)>& filter, const Executor& executor)
    : plan_(2 * side),
      spectrum_(ceil_div(side + 1, fft_batch), plan_.length * fft_batch, 0.0F),
      halfway_(spectrum_.rows(), side * fft_element) {
  Matrix<float> quadrant(side + 1, side + 1);
  executor.parallel_for(side + 1, 16, [&](std::size_t begin, std::size_t end) {
    for (std::size_t y = begin; y < end; ++y) {
      for (std::size_t x = 0; x <= y; ++x) quadrant[y][x] = quadrant[x][y] = static_cast<float>(kernel(x, y));
    }
  });
  quadrant = transform_even(plan_, transform_even(plan_, quadrant, executor), executor);

  // Each axis undoes its transforms' factor of the length; unpacking the real columns doubled the values.
  std::vector<float> weights(side + 1);
  for (std::size_t k = 0; k <= side; ++k) {
    const double angle = std::numbers::pi * static_cast<double>(k) / static_cast<double>(side);
    weights[k] = static_cast<float>(filter(angle) / static_cast<double>(plan_.length) / std::numbers::sqrt2);
  }
  executor.parallel_for(side + 1, fft_batch, [&](std::size_t begin, std::size_t end) {
    for (std::size_t ky = begin; ky < end; ++ky) {
      for (std::size_t kx = 0; kx < plan_.length; ++kx) {
        const std::size_t folded = std::min(kx, plan_.length - kx);
        spectrum_[ky / fft_batch][plan_.place[kx] * fft_batch + ky % fft_batch] =
            quadrant[ky][folded] * weights[ky] * weights[folded];
      }
    }
  });
}

void GridConvolution::apply(Matrix<float>& grid, const Executor& executor) {
  executor.parallel_for(grid.columns(), fft_element, [&](std::size_t column, std::size_t) {
    HWY_DYNAMIC_DISPATCH(columns_forward)(plan_, grid, column, halfway_);
  });
  executor.parallel_for(halfway_.rows(), 1, [&](std::size_t group, std::size_t) {
    HWY_DYNAMIC_DISPATCH(filter_rows)(plan_, spectrum_[group], halfway_[group]);
  });
  executor.parallel_for(grid.columns(), fft_element, [&](std::size_t column, std::size_t) {
    HWY_DYNAMIC_DISPATCH(columns_back)(plan_, halfway_, column, grid);
  });
}

}  // namespace lanewise
#endif
