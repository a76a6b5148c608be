// Each row's nearest other rows, on a device.
#pragma once

#include "base/random.hpp"
#include "blocks/gpu_distances.hpp"
#include "blocks/neighbors.hpp"

namespace lanewise::gpu {

/// The exact neighbours of a few rows, brought to the host.
lanewise::Neighbors sample_neighbors(const Floats& points, std::span<const std::uint32_t> queries,
                                     std::size_t k, const Executor& executor);

/// These two are as in neighbors.hpp.
Neighbors approximate_neighbors(const Floats& points, std::size_t k, const Random& random,
                                const Executor& executor);
Neighbors find_neighbors(const Floats& points, std::size_t k, const Random& random, const Executor& executor);

}  // namespace lanewise::gpu
