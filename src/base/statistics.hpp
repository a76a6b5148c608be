// Order statistics.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace lanewise {

/// The value at or below that share of the way through the sorted values. It shuffles them.
template <class T, class Allocator>
T quantile(std::vector<T, Allocator>& values, double share) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace lanewise
