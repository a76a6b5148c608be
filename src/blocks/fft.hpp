// The plan of an in-place FFT that transforms eight sequences at once, one in each lane.
#pragma once

#include <complex>
#include <cstddef>
#include <vector>

namespace lanewise {

/// An element is 8 real parts and then 8 imaginary parts.
constexpr std::size_t fft_batch = 8;
constexpr std::size_t fft_element = 2 * fft_batch;

/// The forward transform leaves the frequencies shuffled and the inverse takes them so, which spares a
/// convolution both permutations.
struct FftPlan {
  struct Pass {
    std::size_t radix;
    /// The distance between the elements of one butterfly.
    std::size_t gap;
    /// gap x (radix - 1).
    std::vector<std::complex<float>> twiddles;
  };

  /// The length has no prime factor above 5.
  explicit FftPlan(std::size_t size);
  static bool supports(std::size_t size);

  std::size_t length;
  std::vector<Pass> passes;
  /// Where the forward transform leaves each frequency.
  std::vector<std::size_t> place;
};

}  // namespace lanewise
