// Storage for large arrays of plain values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "lanewise/matrix.hpp"

namespace lanewise {

/// Faulting in small pages costs more than most passes over an array.
void prefer_huge_pages(void* memory, std::size_t bytes);

void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory) noexcept;

/// Aligns to cache lines, and leaves new elements unset so that the threads that fill them touch them first.
template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { free_aligned(memory); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};

/// Like std::vector, but `Buffer<T>(n)` and `resize(n)` do not clear.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

/// An owned matrix, row after row. It starts unset unless given a value.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns), values_(rows * columns) {}
  Matrix(std::size_t rows, std::size_t columns, T value)
      : rows_(rows), columns_(columns), values_(rows * columns, value) {}
  Matrix(Buffer<T> values, std::size_t columns)
      : rows_(values.size() / columns), columns_(columns), values_(std::move(values)) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  T* operator[](std::size_t row) { return values_.data() + row * columns_; }
  const T* operator[](std::size_t row) const { return values_.data() + row * columns_; }
  std::span<T> values() { return values_; }
  std::span<const T> values() const { return values_; }
  MatrixView view() const { return {values_.data(), rows_, columns_}; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Buffer<T> values_;
};

template <class T>
Matrix<T> take_rows(const Matrix<T>& matrix, std::span<const std::uint32_t> rows) {
  Matrix<T> taken(rows.size(), matrix.columns());
  for (std::size_t i = 0; i < rows.size(); ++i) std::copy_n(matrix[rows[i]], matrix.columns(), taken[i]);
  return taken;
}

}  // namespace lanewise
