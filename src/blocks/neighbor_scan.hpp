// The inner loop of every neighbour search: distances fused with keeping the k smallest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "blocks/distances.hpp"

namespace lanewise {

/// The nearest targets seen so far by each of a few queries. A list takes in whatever beats its bound and
/// is cut back, which lowers the bound, only when it is full; a heap would branch on every entry.
struct Shortlists {
  Shortlists(std::size_t queries, std::size_t wanted);

  std::size_t keep;
  Matrix<float> distances;
  Matrix<std::uint32_t> ids;
  std::vector<std::size_t> sizes;
  std::vector<float> bounds;
};

/// Offers the targets in places [begin, end) to the lists numbered in `which`.
/// List i belongs to row queries[i] of `points`.
void scan_targets(const Matrix<float>& points, std::span<const std::uint32_t> queries,
                  std::span<const std::uint32_t> which, const Panels& targets, std::size_t begin,
                  std::size_t end, Shortlists& lists);

/// Cuts each list to its `keep` nearest, in no order. Among equals, the first offered stay.
void finish(Shortlists& lists);

/// The finished lists of these queries, among all targets.
Shortlists scan_all(const Matrix<float>& points, std::span<const std::uint32_t> queries,
                    const Panels& targets, std::size_t keep);

}  // namespace lanewise
