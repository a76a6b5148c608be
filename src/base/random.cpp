#include "base/random.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lanewise {

double Random::normal(std::uint64_t index) const {
  const double radius = std::sqrt(-2 * std::log(1 - uniform(2 * index)));
  return radius * std::cos(2 * std::numbers::pi * uniform(2 * index + 1));
}

// Selection sampling (Knuth, algorithm 3.4.2 S).
std::vector<std::uint32_t> Random::sample(std::size_t population, std::size_t count) const {
  count = std::min(count, population);
  std::vector<std::uint32_t> chosen;
  chosen.reserve(count);
  for (std::size_t i = 0; chosen.size() < count; ++i) {
    if (below(population - i, i) < count - chosen.size()) chosen.push_back(static_cast<std::uint32_t>(i));
  }
  return chosen;
}

}  // namespace lanewise
