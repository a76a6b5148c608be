// Squared Euclidean distances on a device, fused with choosing among them: no matrix of them is ever stored.
#pragma once

#include "gpu/array.hpp"

namespace lanewise::gpu {

struct Nearest {
  /// The lowest of the nearest targets.
  Indices place;
  Floats squared_distance;
};

Nearest find_nearest(const Floats& points, const Floats& targets);

/// points x targets, for up to 64 targets: each distance, or the point's cap if that is less.
Floats capped_distances(const Floats& points, const Floats& targets, const Floats& caps);

struct Neighbors {
  /// A row for each query, in no order within it.
  Indices ids;
  Floats squared_distances;
  double recall = 1;
};

/// Rows with a number for each. A query never finds the target that has its own number.
struct Numbered {
  const Floats& rows;
  const Indices& ids;
};

/// Narrows a search to a few runs of the targets.
struct Probes {
  /// Where each cell starts among the targets, and the last one ends.
  const Indices& starts;
  /// For each query, the cell to begin in and a row of cells to search.
  const Indices& homes;
  const Indices& cells;
};

constexpr std::size_t queries_per_group = 64;

/// Every query needs k targets other than itself. With probes, it also searches those of the other queries in
/// its group, and more cells if these hold too few.
Neighbors find_k_nearest(const Numbered& queries, const Numbered& targets, std::size_t k,
                         const Probes* probes, const Executor& executor);

}  // namespace lanewise::gpu
