// k-means: rows grouped around the centres that they are nearest to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "lanewise/context.hpp"
#include "lanewise/matrix.hpp"

namespace lanewise {

struct KMeansOptions {
  /// Unset, it is the number of rows in `init`, or else chosen from the data.
  std::optional<std::size_t> k;
  /// Starting centres, in place of k-means++.
  std::optional<MatrixView> init;
  std::size_t max_iterations = 300;
  /// Stop once the centres' squared moves add up to at most this share of the mean squared distance, per
  /// column, from a row to its centre. With 0, stop only when no row changes cluster.
  double tolerance = 1e-4;
  std::uint64_t seed = 0;
};

struct KMeansResult {
  /// Lower than asked, with a note, when there are too few distinct rows.
  std::size_t k = 0;
  /// From 0: largest cluster first, or in the order of `init`.
  std::vector<std::int32_t> labels;
  /// k x columns.
  std::vector<double> centers;
  /// The sum over all rows of the squared distance to the row's centre.
  double inertia = 0;
  std::size_t iterations = 0;
  Report report;
};

KMeansResult kmeans(const MatrixView& data, const KMeansOptions& options = {}, const Context& context = {});

}  // namespace lanewise
