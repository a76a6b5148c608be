// The order in which a Hilbert curve passes the points of a map.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace lanewise {

std::vector<std::uint32_t> hilbert_order(const Matrix<float>& positions, const Executor& executor);

}  // namespace lanewise
