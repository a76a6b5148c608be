// The main job: a table becomes a t-SNE map, k-means clusters and the rules that explain them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lanewise/context.hpp"
#include "lanewise/table.hpp"
#include "lanewise/tsne.hpp"

namespace lanewise {

/// `counts` gives all rows one total, and then takes logarithms. `automatic` does that for what looks like
/// counts, leaves columns that share one unit, and else standardises them and tames far outliers.
enum class Scale { automatic, none, standard, counts };

/// What a missing number becomes: an estimate from the rest of its row, or its column's median.
enum class Fill { estimate, median };

struct MapOptions {
  /// A column to show and to score the clusters against; never a feature.
  std::string label = {};
  /// Columns to leave out, and columns to use that would be left out, such as ids.
  std::vector<std::string> ignore = {};
  std::vector<std::string> keep = {};
  Scale scale = Scale::automatic;
  /// The columns to take logarithms of. Unset, `Scale::automatic` picks the skewed ones.
  std::optional<std::vector<std::string>> log = {};
  Fill fill = Fill::estimate;
  /// Unset, it is chosen from the data.
  std::optional<std::size_t> k = {};
  /// Its seed, metric and principal components serve the clusters too.
  TsneOptions tsne = {};
};

struct Rule {
  std::size_t cluster = 0;
  /// At most four conditions, in the table's own names and units.
  std::string text;
  /// The table's columns that it tests.
  std::vector<std::size_t> columns;
  /// The share of the rows it selects that are in the cluster, and of the cluster that it selects.
  double precision = 0;
  double recall = 0;
  /// Those come from held-out rows (by cross-validation in a small table), unless the cluster is one row.
  bool held_out = true;
  /// A few words that tell the cluster from the others.
  std::string name = {};
  /// How well the cluster comes back under other seeds and samples, from 0 to 1.
  double stability = 1;
};

struct MapDetails;

struct MapResult {
  TsneResult layout;
  /// From 0, largest cluster first.
  std::vector<std::int32_t> clusters;
  /// The sum of squared distances from the rows to their centres, in the prepared columns or their
  /// components.
  double inertia = 0;
  /// One for each cluster.
  std::vector<Rule> rules;
  /// The label's column, and the adjusted Rand index between it and the clusters, unless it is a measure.
  std::optional<std::size_t> label;
  std::optional<double> adjusted_rand;
  /// The share of each row's ten nearest rows that are among its ten nearest on the map.
  double neighbors_kept = 1;
  /// False if the clusters only cut up a continuous cloud.
  bool has_real_clusters = true;
  /// For `map_page`.
  std::shared_ptr<const MapDetails> details;
  Report report;
};

MapResult map(const Table& table, const MapOptions& options = {}, const Context& context = {});

/// One HTML file that needs no network.
std::string map_page(const Table& table, const MapResult& result, const Context& context = {});

}  // namespace lanewise
