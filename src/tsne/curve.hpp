// The order in which a Hilbert curve passes the points of a map.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace lanewise {

/// The cells across the curve's square: two to eight cells a point, so that a counting sort does.
std::uint32_t hilbert_side(std::size_t points);

std::vector<std::uint32_t> hilbert_order(const Matrix<float>& positions, const Executor& executor);

}  // namespace lanewise
