// The random numbers of the shuffles. The vector kernel and align.cl make the very same ones.
#pragma once

#include <cstdint>

#include "base/random.hpp"

namespace lanewise::align {

/// A 32-bit hash of a counter under a 64-bit key, since vector units multiply 32-bit lanes quickly. The
/// multipliers are from Wellons's search for low bias.
struct Draws {
  static constexpr std::uint32_t stride = 0x9E3779B9, first_factor = 0x21F0AAAD, second_factor = 0x735A2D97;
  /// Above every position.
  static constexpr std::uint32_t retry_step = 1U << 24;

  std::uint32_t offset, mask;

  static Draws of_shuffle(std::uint64_t subject_key, std::uint64_t shuffle) {
    const std::uint64_t bits = mix_bits(subject_key + shuffle * 0x9E3779B97F4A7C15);
    return {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)};
  }

  /// An independent sequence.
  Draws other() const { return {~mask, offset}; }

  std::uint32_t bits(std::uint32_t counter) const {
    std::uint32_t x = offset + counter * stride;
    x = ((x ^ (x >> 16)) * first_factor) ^ mask;
    return (x ^ (x >> 15)) * second_factor;
  }

  /// Exactly uniform, by drawing again where a multiple would favour some values (Lemire, 2019). A limit of 0
  /// gives 0.
  std::uint32_t below(std::uint32_t limit, std::uint32_t counter) const {
    for (;; counter += retry_step) {
      const std::uint64_t product = std::uint64_t{bits(counter)} * limit;
      const auto fraction = static_cast<std::uint32_t>(product);
      if (fraction >= limit || fraction >= (0 - limit) % limit)
        return static_cast<std::uint32_t>(product >> 32);
    }
  }
};

}  // namespace lanewise::align
