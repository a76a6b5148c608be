// Tiles of 6 rows x 2 vectors or more stay in registers: 8 loads feed 12 multiply-adds, which bind it.
#include "blocks/product.hpp"

#include <algorithm>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/product.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

constexpr std::size_t tile_rows = 6;

template <std::size_t Rows, std::size_t Columns>
HWY_INLINE void add_tile(const LeftFactor& left, std::size_t first_row, const float* right,
                         std::size_t right_stride, float* result, std::size_t result_stride) {
  const Floats d;
  constexpr std::size_t tile_vectors = Columns / lanes;
  Vector sums[Rows * tile_vectors];
#pragma GCC unroll 24
  for (auto& sum : sums) sum = hn::Zero(d);
  const float* column = left.data + first_row * left.row_stride;
  for (std::size_t k = 0; k < left.columns; ++k, column += left.column_stride, right += right_stride) {
#pragma GCC unroll 6
    for (std::size_t r = 0; r < Rows; ++r) {
      const Vector factor = hn::Set(d, column[r * left.row_stride]);
#pragma GCC unroll 4
      for (std::size_t v = 0; v < tile_vectors; ++v) {
        sums[r * tile_vectors + v] =
            hn::MulAdd(factor, hn::LoadU(d, right + v * lanes), sums[r * tile_vectors + v]);
      }
    }
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * tile_vectors; ++i) {
    float* out = result + (first_row + i / tile_vectors) * result_stride + i % tile_vectors * lanes;
    hn::StoreU(hn::Add(hn::LoadU(d, out), sums[i]), d, out);
  }
}

template <std::size_t Columns>
HWY_INLINE void add_strip(const LeftFactor& left, const float* right, std::size_t right_stride, float* result,
                          std::size_t result_stride) {
  std::size_t row = 0;
  for (; row + tile_rows <= left.rows; row += tile_rows)
    add_tile<tile_rows, Columns>(left, row, right, right_stride, result, result_stride);
  for (; row < left.rows; ++row) add_tile<1, Columns>(left, row, right, right_stride, result, result_stride);
}

void product_kernel(const LeftFactor& left, const float* right, std::size_t right_stride, std::size_t width,
                    float* result, std::size_t result_stride) {
  constexpr std::size_t wide = std::max(product_width, 2 * lanes);
  std::size_t c = 0;
  for (; c + wide <= width; c += wide)
    add_strip<wide>(left, right + c, right_stride, result + c, result_stride);
  if (wide > product_width && c < width)
    add_strip<product_width>(left, right + c, right_stride, result + c, result_stride);
}

template <std::size_t Columns>
HWY_INLINE void sparse_tile(std::span<const SparseEntry> row, const float* right, std::size_t stride,
                            float* result) {
  const Floats d;
  Vector sums[Columns / lanes];
#pragma GCC unroll 16
  for (auto& sum : sums) sum = hn::Zero(d);
  for (const auto [column, value] : row) {
#pragma GCC unroll 16
    for (std::size_t v = 0; v < Columns / lanes; ++v)
      sums[v] = hn::MulAdd(hn::Set(d, value), hn::LoadU(d, right + column * stride + v * lanes), sums[v]);
  }
#pragma GCC unroll 16
  for (std::size_t v = 0; v < Columns / lanes; ++v) hn::StoreU(sums[v], d, result + v * lanes);
}

void sparse_product_kernel(std::span<const SparseEntry> row, const float* right, std::size_t width,
                           float* result) {
  constexpr std::size_t wide = 4 * product_width;
  std::size_t c = 0;
  for (; c + wide <= width; c += wide) sparse_tile<wide>(row, right + c, width, result + c);
  for (; c < width; c += product_width) sparse_tile<product_width>(row, right + c, width, result + c);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(product_kernel);
HWY_EXPORT(sparse_product_kernel);

void sparse_product(std::span<const SparseEntry> row, const float* right, std::size_t width, float* result) {
  HWY_DYNAMIC_DISPATCH(sparse_product_kernel)(row, right, width, result);
}

void add_product(const LeftFactor& left, const float* right, std::size_t right_stride, std::size_t width,
                 float* result, std::size_t result_stride) {
  HWY_DYNAMIC_DISPATCH(product_kernel)(left, right, right_stride, width, result, result_stride);
}

}  // namespace lanewise
#endif
