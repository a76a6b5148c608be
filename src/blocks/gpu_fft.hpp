// FFTs and the convolution of a grid, on a device.
#pragma once

#include <functional>

#include "gpu/array.hpp"

namespace lanewise::gpu {

class Fft {
 public:
  static constexpr std::size_t longest = 4096;

  explicit Fft(Device& device);

  /// Each row is a power of two of complex numbers, as pairs of floats. Neither direction scales.
  void transform(Floats& rows, bool inverse) const;

  const Floats& turns() const { return turns_; }

 private:
  Floats turns_;
};

/// As `lanewise::GridConvolution`, but another kernel chooses the size, so the host need not know it. `shape`
/// holds the side, a power of two from 2 to `largest_side`, and whether the convolution's kernel is new.
class GridConvolution {
 public:
  GridConvolution(Device& device, std::size_t largest_side, const std::function<double(double)>& filter);

  /// `quadrant` holds that kernel for offsets from 0 to the side; it is read only when new.
  void apply(const Indices& shape, const Floats& quadrant, Floats& grid);

 private:
  std::size_t largest_side_;
  Fft fft_;
  Floats filter_;
  Floats spectrum_;
  Floats halfway_;
};

}  // namespace lanewise::gpu
