// Convolution of a square real grid with a kernel that is even in both axes, by zero-padded FFTs.
#pragma once

#include <cstddef>
#include <functional>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "blocks/fft.hpp"

namespace lanewise {

class GridConvolution {
 public:
  /// The smallest usable side that is at least `nodes`.
  static std::size_t side_for(std::size_t nodes);

  /// kernel(dx, dy) is asked for offsets from 0 to `side`, and must not change when they swap. Its spectrum
  /// is multiplied along each axis by filter(angle), for angles from 0 to pi.
  GridConvolution(std::size_t side, const std::function<double(std::size_t, std::size_t)>& kernel,
                  const std::function<double(double)>& filter, const Executor& executor);

  /// Replaces a side x side grid with its convolution.
  void apply(Matrix<float>& grid, const Executor& executor);

 private:
  FftPlan plan_;
  /// Both have a row for each 8 vertical frequencies: the kernel's spectrum, and the grid between passes.
  Matrix<float> spectrum_;
  Matrix<float> halfway_;
};

}  // namespace lanewise
