// Many small matrix products at once, over arrays with any strides, so that no permutation is ever carried
// out.
#pragma once

#include <cstddef>

#include "butterfly/shape.hpp"

namespace lanewise::butterfly {

/// The steps between an operand's blocks, slots, rows and columns.
struct Strides {
  std::size_t block = 0, slot = 0, row = 0, column = 0;
  /// Block n takes this operand's block `n ^ flip_of(slot)`.
  bool flips = false;

  std::size_t start(std::size_t n, std::size_t s) const {
    return (flips ? n ^ flip_of(s) : n) * block + s * slot;
  }
  Strides transposed() const { return {block, slot, column, row, flips}; }
};

/// For each block and slot, result = left (rows x terms) times right (terms x columns). The slots' products
/// add up, unless the result has a stride for them.
struct Contraction {
  std::size_t blocks, slots, rows, columns, terms;
  Strides left, right, result;
  /// To what the result holds.
  bool adds = false;

  /// Neighbouring blocks lie side by side, so they can share a vector.
  bool is_interleaved() const {
    return left.block == 1 && right.block == 1 && result.block == 1 && slots == 1;
  }
};

template <class T>
struct Operands {
  const T *left, *right;
  T* result;
  /// The part to compute.
  std::size_t first_block, end_block;
  /// From `pack_right`, or null.
  const T* packed = nullptr;
};

constexpr std::size_t rows_worth_packing = 12;

/// Writes the right operand of interleaved blocks to `result`, in the order of its use. That takes blocks x
/// columns x terms values, and `first_block` is a multiple of 16.
void pack_right(const Contraction& contraction, const Operands<float>& operands);
void pack_right(const Contraction& contraction, const Operands<double>& operands);

/// Unless the blocks are interleaved, the result's columns lie side by side.
void contract(const Contraction& contraction, const Operands<float>& operands);
void contract(const Contraction& contraction, const Operands<double>& operands);

}  // namespace lanewise::butterfly
