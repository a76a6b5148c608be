#include "blocks/duplicates.hpp"

#include <algorithm>
#include <bit>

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

  constexpr std::uint32_t vacant = UINT32_MAX;
  Buffer<std::uint32_t> firsts(std::bit_ceil(2 * points.rows()), vacant);
  const auto first_like = [&](std::uint32_t row) {
    for (std::size_t at = hashes[row];; ++at) {
      std::uint32_t& first = firsts[at & (firsts.size() - 1)];
      if (first == vacant) return first = row;
      if (hashes[first] == hashes[row] && std::equal(points[row], points[row + 1], points[first]))
        return first;
    }
  };
  DistinctRows distinct;
  distinct.place.resize(points.rows());
  for (std::uint32_t row = 0; row < points.rows(); ++row) {
    if (row % 65536 == 0) executor.check_cancelled();
    const std::uint32_t first = first_like(row);
    distinct.place[row] =
        first == row ? static_cast<std::uint32_t>(distinct.firsts.size()) : distinct.place[first];
    if (first == row) distinct.firsts.push_back(row);
  }
  Trace::count_bytes(points.values().size_bytes());
  return distinct;
}

}  // namespace lanewise
