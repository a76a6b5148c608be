// What a map's page and figure need beyond the public result.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "lanewise/map.hpp"
#include "map/condition.hpp"

namespace lanewise {

struct MapDetails {
  static constexpr std::size_t most_neighbors = 10;

  /// The table's columns that shaped the map, one for each ingredient.
  std::vector<std::size_t> columns;
  /// For each cluster, the conditions of its rule. Each names a column of the table.
  std::vector<std::vector<Condition>> conditions;
  /// For each row, its nearest other rows in the data, nearest first. Of equal rows, only the first is
  /// listed.
  Matrix<std::uint32_t> neighbors;
  /// For each row, how many of those are also among as many nearest on the map.
  std::vector<std::uint8_t> neighbors_kept;
  /// For each cluster, a row where it is densest on the map, and so a place for its name.
  std::vector<std::uint32_t> landmarks;
};

/// What to say, after "No real clusters were found.", where `has_real_clusters` is false.
inline std::string_view doubt_about_clusters(const MapResult& result) {
  constexpr std::size_t few_rows = 50;
  return result.clusters.size() < few_rows
             ? "So few rows can leave such gaps by chance."
             : "No clear gap parts the rows, so the clusters only cut up a continuous cloud, at arbitrary "
               "borders.";
}

inline std::vector<std::size_t> cluster_sizes(const MapResult& result) {
  std::vector<std::size_t> sizes(result.rules.size());
  for (const std::int32_t cluster : result.clusters) ++sizes[cluster];
  return sizes;
}

}  // namespace lanewise
