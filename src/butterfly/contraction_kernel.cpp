// Register tiles of block products. Lanes run along the result's columns, with the left values broadcast, or
// along interleaved blocks. A term costs one multiply-add, which binds it from about 16 terms on.
#include "base/buffer.hpp"
#include "butterfly/contraction.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "butterfly/contraction_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lanewise::butterfly::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// One tile's operands, at its first row and column.
template <class T>
struct Corner {
  const T *left, *right;
  T* result;
  std::size_t left_row, left_term, right_term, right_column, result_row, result_column, terms;
  bool adds;
};

/// `Columns` counts vectors.
template <class D, std::size_t Rows, std::size_t Columns, bool Broadcasts, class T = hn::TFromD<D>>
HWY_NOINLINE void multiply_tile(const Corner<T>& at) {
  const D d;
  const Corner<T> c = at;
  hn::Vec<D> sums[Rows * Columns];
  const auto place = [&](std::size_t i) {
    return c.result + i / Columns * c.result_row + i % Columns * c.result_column;
  };
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Rows * Columns; ++i) sums[i] = c.adds ? hn::LoadU(d, place(i)) : hn::Zero(d);
  const T *left = c.left, *right = c.right;
  for (std::size_t term = 0; term < c.terms; ++term, left += c.left_term, right += c.right_term) {
    hn::Vec<D> rights[Columns];
#pragma GCC unroll 8
    for (std::size_t j = 0; j < Columns; ++j) rights[j] = hn::LoadU(d, right + j * c.right_column);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Rows; ++i) {
      const auto factor = Broadcasts ? hn::Set(d, left[i * c.left_row]) : hn::LoadU(d, left + i * c.left_row);
#pragma GCC unroll 8
      for (std::size_t j = 0; j < Columns; ++j)
        sums[i * Columns + j] = hn::MulAdd(factor, rights[j], sums[i * Columns + j]);
    }
  }
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Rows * Columns; ++i) hn::StoreU(sums[i], d, place(i));
}

template <class D, std::size_t Columns, bool Broadcasts, class T>
void multiply_rows(Corner<T> corner, std::size_t rows) {
  const auto take = [&](auto tile, std::size_t count) {
    tile(corner);
    corner.left += count * corner.left_row, corner.result += count * corner.result_row;
  };
  for (; rows >= 6 && rows != 8; rows -= 6) take(multiply_tile<D, 6, Columns, Broadcasts>, 6);
  for (; rows >= 4; rows -= 4) take(multiply_tile<D, 4, Columns, Broadcasts>, 4);
  for (; rows > 0; --rows) take(multiply_tile<D, 1, Columns, Broadcasts>, 1);
}

/// A vector's worth of interleaved blocks, as rows x columns x lanes.
template <class D, class T>
void pack_lanes(const T* from, Strides strides, std::size_t rows, std::size_t columns, T* packed) {
  const D d;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column, packed += Lanes(d))
      hn::StoreU(hn::LoadU(d, from + row * strides.row + column * strides.column), d, packed);
  }
}

/// Six rows stay in the first-level cache while the right operand streams past.
template <class D, class T>
void multiply_interleaved(const Contraction& c, const Operands<T>& o, std::size_t block, const T* packed) {
  constexpr std::size_t lanes = hn::MaxLanes(D()), most_terms = 64;
  const T* right = packed != nullptr ? packed : o.right + block;
  const Strides along = packed != nullptr ? Strides{0, 0, lanes, c.terms * lanes} : c.right;
  for (std::size_t term = 0; term < c.terms; term += most_terms) {
    for (std::size_t row = 0, rows = 0; row < c.rows; row += rows) {
      rows = c.rows - row <= 8 ? c.rows - row : 6;
      Corner<T> corner{o.left + block + row * c.left.row + term * c.left.column,
                       right + term * along.row,
                       o.result + block + row * c.result.row,
                       c.left.row,
                       c.left.column,
                       along.row,
                       along.column,
                       c.result.row,
                       c.result.column,
                       std::min(most_terms, c.terms - term),
                       c.adds || term > 0};
      HWY_ALIGN T near[8 * most_terms * lanes];
      // Terms this far apart fall into few sets of the cache.
      if (packed != nullptr && c.left.column * sizeof(T) >= 256 && c.columns >= 16) {
        pack_lanes<D>(corner.left, c.left, rows, corner.terms, near);
        corner.left = near, corner.left_row = corner.terms * lanes, corner.left_term = lanes;
      }
      std::size_t columns = c.columns;
      const auto take = [&](auto multiply, std::size_t count) {
        for (; columns >= count; columns -= count) {
          multiply(corner, rows);
          corner.right += count * along.column, corner.result += count * c.result.column;
        }
      };
      // A single row needs more sums under way to hide their latency.
      if (rows == 1) take([](const Corner<T>& at, std::size_t) { multiply_tile<D, 1, 4, false>(at); }, 4);
      take(multiply_rows<D, 2, false, T>, 2);
      take(multiply_rows<D, 1, false, T>, 1);
    }
  }
}

constexpr std::size_t panel_terms = 256, ragged_rows = 24;

/// Two vectors of the result's columns, or what is left of them, over at most `panel_terms`.
template <class D, class T>
void multiply_panel(Corner<T> corner, std::size_t rows, std::size_t columns) {
  constexpr std::size_t lanes = hn::MaxLanes(D()), full = 2 * lanes;
  const bool is_whole = columns % lanes == 0;
  const auto multiply = columns > lanes ? multiply_rows<D, 2, true, T> : multiply_rows<D, 1, true, T>;
  HWY_ALIGN T panel[panel_terms * full];
  // Terms that lie far apart would fall into few sets of the cache.
  if (!is_whole || corner.right_column != 1 || (corner.right_term >= 256 && rows > 12)) {
    if (!is_whole) std::fill_n(panel, corner.terms * full, T{0});
    for (std::size_t term = 0; term < corner.terms; ++term) {
      const T* from = corner.right + term * corner.right_term;
      if (corner.right_column == 1 && columns == full) {
        hwy::CopyBytes<full * sizeof(T)>(from, panel + term * full);
        continue;
      }
      for (std::size_t j = 0; j < columns; ++j) panel[term * full + j] = from[j * corner.right_column];
    }
    corner.right = panel, corner.right_term = full;
  }
  corner.right_column = corner.result_column = lanes;
  if (is_whole) return multiply(corner, rows);

  HWY_ALIGN T sums[ragged_rows * full];
  Corner<T> aside = corner;
  aside.result = sums, aside.result_row = full, aside.adds = false;
  for (std::size_t first = 0; first < rows;
       first += ragged_rows, aside.left += ragged_rows * aside.left_row) {
    const std::size_t count = std::min(ragged_rows, rows - first);
    multiply(aside, count);
    for (std::size_t i = 0; i < count; ++i) {
      T* to = corner.result + (first + i) * corner.result_row;
      for (std::size_t j = 0; j < columns; ++j) to[j] = sums[i * full + j] + (corner.adds ? to[j] : 0);
    }
  }
}

template <class T>
void contract_blocks(const Contraction& c, const Operands<T>& o) {
  using D = hn::CappedTag<T, 64 / sizeof(T)>;
  constexpr std::size_t lanes = hn::MaxLanes(D());
  std::size_t block = o.first_block;
  if (c.is_interleaved()) {
    Buffer<T> own(o.packed == nullptr && c.rows >= rows_worth_packing ? c.columns * c.terms * lanes : 0);
    for (; block + lanes <= o.end_block; block += lanes) {
      if (!own.empty()) pack_lanes<D>(o.right + block, c.right.transposed(), c.columns, c.terms, own.data());
      multiply_interleaved<D>(c, o, block,
                              o.packed != nullptr ? o.packed + block * c.columns * c.terms : own.data());
    }
    for (; block < o.end_block; ++block) multiply_interleaved<hn::CappedTag<T, 1>, T>(c, o, block, nullptr);
  }
  for (; block < o.end_block; ++block) {
    for (std::size_t slot = 0; slot < c.slots; ++slot) {
      for (std::size_t term = 0; term < c.terms; term += panel_terms) {
        for (std::size_t column = 0; column < c.columns; column += 2 * lanes) {
          multiply_panel<D, T>(
              {o.left + c.left.start(block, slot) + term * c.left.column,
               o.right + c.right.start(block, slot) + term * c.right.row + column * c.right.column,
               o.result + c.result.start(block, slot) + column, c.left.row, c.left.column, c.right.row,
               c.right.column, c.result.row, 1, std::min(panel_terms, c.terms - term),
               c.adds || term > 0 || (slot > 0 && c.result.slot == 0)},
              c.rows, std::min(2 * lanes, c.columns - column));
        }
      }
    }
  }
}

template <class T>
void pack_blocks(const Contraction& c, const Operands<T>& o) {
  using D = hn::CappedTag<T, 64 / sizeof(T)>;
  for (std::size_t block = o.first_block; block + Lanes(D()) <= o.end_block; block += Lanes(D()))
    pack_lanes<D>(o.right + block, c.right.transposed(), c.columns, c.terms,
                  o.result + block * c.columns * c.terms);
}

void pack_floats(const Contraction& c, const Operands<float>& o) { pack_blocks(c, o); }
void pack_doubles(const Contraction& c, const Operands<double>& o) { pack_blocks(c, o); }
void contract_floats(const Contraction& c, const Operands<float>& o) { contract_blocks(c, o); }
void contract_doubles(const Contraction& c, const Operands<double>& o) { contract_blocks(c, o); }

}  // namespace lanewise::butterfly::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::butterfly {
HWY_EXPORT(contract_floats);
HWY_EXPORT(contract_doubles);
HWY_EXPORT(pack_floats);
HWY_EXPORT(pack_doubles);

void pack_right(const Contraction& contraction, const Operands<float>& operands) {
  HWY_DYNAMIC_DISPATCH(pack_floats)(contraction, operands);
}
void pack_right(const Contraction& contraction, const Operands<double>& operands) {
  HWY_DYNAMIC_DISPATCH(pack_doubles)(contraction, operands);
}

void contract(const Contraction& contraction, const Operands<float>& operands) {
  HWY_DYNAMIC_DISPATCH(contract_floats)(contraction, operands);
}
void contract(const Contraction& contraction, const Operands<double>& operands) {
  HWY_DYNAMIC_DISPATCH(contract_doubles)(contraction, operands);
}

}  // namespace lanewise::butterfly
#endif
