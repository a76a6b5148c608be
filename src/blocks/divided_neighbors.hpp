// The approximate search, where each rank holds a region of the points.
#pragma once

#include "base/ranks.hpp"
#include "blocks/neighbors.hpp"

namespace lanewise {

/// For this rank's points, of which there are more than k. Neighbours are numbered over all ranks.
Neighbors divided_neighbors(const Matrix<float>& points, const Share& share, std::size_t k,
                            const Random& random, const Executor& executor);

}  // namespace lanewise
