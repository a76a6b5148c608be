// NPB's random numbers: each state is the one before times 5^13, modulo 2^46.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace lanewise::npb {

class Draws {
 public:
  static constexpr std::uint64_t usual_seed = 314159265, multiplier = 1220703125,
                                 mask = (std::uint64_t{1} << 46) - 1;

  explicit Draws(std::uint64_t skipped = 0, std::uint64_t seed = usual_seed) : state_(seed) {
    for (std::uint64_t power = multiplier; skipped != 0; skipped /= 2, power *= power)
      state_ *= skipped % 2 == 0 ? 1 : power;
  }

  double next() { return fraction(state_ *= multiplier); }

  /// Of an even size. Two chains hide the product's latency.
  void fill(std::span<double> values) {
    std::uint64_t odd = state_ * multiplier, even = state_;
    for (std::size_t i = 0; i < values.size(); i += 2, odd *= multiplier * multiplier)
      values[i] = fraction(odd), values[i + 1] = fraction(even *= multiplier * multiplier);
    state_ = even;
  }

 private:
  static double fraction(std::uint64_t state) {
    return 0x1p-46 * static_cast<double>(static_cast<std::int64_t>(state & mask));
  }

  std::uint64_t state_;
};

}  // namespace lanewise::npb
