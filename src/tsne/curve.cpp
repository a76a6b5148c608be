#include "tsne/curve.hpp"

#include <algorithm>
#include <bit>

#include "base/indices.hpp"
#include "tsne/bounds.hpp"

namespace lanewise {
namespace {

std::uint32_t hilbert_index(std::uint32_t x, std::uint32_t y, std::uint32_t side) {
  std::uint32_t index = 0;
  for (std::uint32_t half = side / 2; half > 0; half /= 2) {
    const bool east = (x & half) != 0, north = (y & half) != 0;
    index = 4 * index + (east ? (north ? 2 : 3) : (north ? 1 : 0));
    // The two southern quarters hold the curve mirrored in a diagonal.
    if (!north) std::swap(x, y);
    if (!north && east) x = ~x, y = ~y;
  }
  return index;
}

}  // namespace

std::uint32_t hilbert_side(std::size_t points) {
  return 1U << std::min<unsigned>(std::bit_width(points) / 2 + 1, 14);
}

std::vector<std::uint32_t> hilbert_order(const Matrix<float>& positions, const Executor& executor) {
  const std::uint32_t side = hilbert_side(positions.rows());
  const Bounds bounds = bounds_of(positions);
  const float scale = static_cast<float>(side - 1) / std::max(bounds.span(), 1e-20F);
  std::vector<std::uint32_t> cells(positions.rows());
  executor.parallel_for(cells.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      cells[i] = hilbert_index(static_cast<std::uint32_t>((positions[i][0] - bounds.left) * scale),
                               static_cast<std::uint32_t>((positions[i][1] - bounds.bottom) * scale), side);
    }
  });
  return Groups(cells, std::size_t{side} * side).members();
}

}  // namespace lanewise
