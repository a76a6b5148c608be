// A matrix in a device's memory, row after row.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "gpu/device.hpp"

namespace lanewise::gpu {

template <class T>
requires std::floating_point<T> || std::same_as<T, std::uint32_t> || std::same_as<T, std::uint64_t>
class Array {
 public:
  static constexpr std::string_view element = std::same_as<T, float>    ? "float"
                                              : std::same_as<T, double> ? "double"
                                              : sizeof(T) == 4          ? "uint"
                                                                        : "ulong";

  Array() = default;
  /// It starts unset, and must not outlive the device.
  Array(Device& device, std::size_t rows, std::size_t columns = 1)
      : device_(&device), rows_(rows), columns_(columns), memory_(device.allocate(size() * sizeof(T))) {}
  Array(Device& device, std::span<const T> values) : Array(device, values.size()) { write(values); }
  Array(Device& device, const Matrix<T>& matrix) : Array(device, matrix.rows(), matrix.columns()) {
    write(matrix.values());
  }
  Array(Array&&) noexcept = default;
  Array& operator=(Array&&) noexcept = default;

  Device& device() const { return *device_; }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::size_t size() const { return rows_ * columns_; }
  void* memory() const { return memory_.get(); }

  void write(std::span<const T> values, std::size_t first = 0) {
    if (first + values.size() > size()) throw std::logic_error("a write runs past its array");
    if (!values.empty())
      device_->driver().write(memory(), first * sizeof(T), values.data(), values.size_bytes());
  }

  /// Waits for the device.
  Matrix<T> read() const {
    Matrix<T> values(rows_, columns_);
    read_into(values.values());
    return values;
  }
  /// The first values, as many as there is room for.
  void read_into(std::span<T> values) const {
    if (values.size() > size()) throw std::logic_error("a read runs past its array");
    if (!values.empty()) device_->driver().read(memory(), values.data(), values.size_bytes());
  }

 private:
  Device* device_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Handle memory_;
};

using Floats = Array<float>;
using Indices = Array<std::uint32_t>;

}  // namespace lanewise::gpu
