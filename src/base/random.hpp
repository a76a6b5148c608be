// Counter-based random numbers: a draw depends on the seed, the stream and its index, never on the thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace lanewise {

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mix_bits(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

class Random {
 public:
  explicit Random(std::uint64_t seed) : key_(mix_bits(seed + golden_ratio)) {}

  /// An independent sequence, for one purpose or one repeat.
  Random stream(std::uint64_t index) const { return Random(~bits(index)); }

  /// For kernels, whose `draw_bits(key, index)` is `bits(index)`.
  std::uint64_t key() const { return key_; }
  std::uint64_t bits(std::uint64_t index) const { return mix_bits(key_ + (index + 1) * golden_ratio); }
  /// In [0, 1).
  double uniform(std::uint64_t index) const { return static_cast<double>(bits(index) >> 11) * 0x1p-53; }
  std::size_t below(std::size_t limit, std::uint64_t index) const { return bits(index) % limit; }
  double normal(std::uint64_t index) const;

  /// min(count, population) different numbers below `population`, ascending.
  std::vector<std::uint32_t> sample(std::size_t population, std::size_t count) const;

 private:
  static constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  std::uint64_t key_;
};

}  // namespace lanewise
