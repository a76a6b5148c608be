#include "blocks/fft.hpp"

#include <numbers>

namespace lanewise {

bool FftPlan::supports(std::size_t size) {
  for (const std::size_t prime : {2, 3, 5}) {
    while (size > 1 && size % prime == 0) size /= prime;
  }
  return size == 1;
}

FftPlan::FftPlan(std::size_t size) : length(size), place(size) {
  for (const std::size_t radix : {5, 3, 4, 2}) {
    for (; size % radix == 0; size /= radix) {
      Pass& pass = passes.emplace_back(Pass{radix, size / radix, {}});
      const double step = -2 * std::numbers::pi / static_cast<double>(size);
      for (std::size_t j = 0; j < pass.gap; ++j) {
        for (std::size_t r = 1; r < radix; ++r) {
          pass.twiddles.emplace_back(std::polar(1.0, step * static_cast<double>(j * r)));
        }
      }
    }
  }
  for (std::size_t frequency = 0; frequency < length; ++frequency) {
    std::size_t digits = frequency;
    for (const Pass& pass : passes) {
      place[frequency] += digits % pass.radix * pass.gap;
      digits /= pass.radix;
    }
  }
}

}  // namespace lanewise
