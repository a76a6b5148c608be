#include "blocks/duplicates.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "base/random.hpp"

namespace lanewise {

DistinctRows find_distinct_rows(const Matrix<float>& points, const Executor& executor) {
  const std::size_t columns = points.columns();
  Buffer<std::uint64_t> hashes(points.rows());
  executor.parallel_for(points.rows(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      std::uint64_t hash = 0;
      // Adding zero turns -0 into 0.
      for (std::size_t c = 0; c < columns; ++c) {
        hash += mix_bits((c + 1) << 32 | std::bit_cast<std::uint32_t>(points[row][c] + 0.0F));
      }
      hashes[row] = hash;
    }
  });

  const auto hash = [&](std::uint32_t row) { return hashes[row]; };
  const auto equal = [&](std::uint32_t a, std::uint32_t b) {
    return std::equal(points[a], points[a] + columns, points[b]);
  };
  std::unordered_set<std::uint32_t, decltype(hash), decltype(equal)> seen(points.rows(), hash, equal);
  DistinctRows distinct;
  distinct.place.resize(points.rows());
  for (std::uint32_t row = 0; row < points.rows(); ++row) {
    if (row % 65536 == 0) executor.check_cancelled();
    const auto [first, is_new] = seen.insert(row);
    distinct.place[row] =
        is_new ? static_cast<std::uint32_t>(distinct.firsts.size()) : distinct.place[*first];
    if (is_new) distinct.firsts.push_back(row);
  }
  Trace::count_bytes(points.values().size_bytes());
  return distinct;
}

}  // namespace lanewise
