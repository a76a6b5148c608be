// Each row's nearest other rows, on a device. The calls are those of neighbors.hpp.
#pragma once

#include "base/random.hpp"
#include "blocks/gpu_distances.hpp"

namespace lanewise::gpu {

Neighbors exact_neighbors(const Floats& points, const Indices& queries, std::size_t k,
                          const Executor& executor);
Neighbors approximate_neighbors(const Floats& points, std::size_t k, const Random& random,
                                const Executor& executor);
Neighbors find_neighbors(const Floats& points, std::size_t k, const Random& random, const Executor& executor);

}  // namespace lanewise::gpu
