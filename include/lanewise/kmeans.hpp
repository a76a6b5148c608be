// k-means: rows grouped around the centres that they are nearest to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lanewise/context.hpp"
#include "lanewise/matrix.hpp"

namespace lanewise {

struct KMeansOptions {
  /// Unset, it is the number of rows in `init`, or else chosen from the data.
  std::optional<std::size_t> k = {};
  /// Starting centres, in place of k-means++.
  std::optional<MatrixView> init = {};
  std::size_t max_iterations = 300;
  /// Stop once the centres' squared moves add up to at most this share of the columns' mean variance, which
  /// counts as at most 100 times that within clusters. With 0, stop only when no row changes cluster.
  double tolerance = 1e-4;
  std::uint64_t seed = 0;
  /// The best of this many k-means++ starts is kept. Unset, small problems get up to ten.
  std::optional<std::size_t> starts = {};
  /// With `cosine`, rows and centres are scaled to length 1, and all distances are between those.
  Metric metric = Metric::euclidean;
  /// One for each row, or none.
  std::span<const double> weights = {};
  /// A file in which the run saves itself this often, and from which the same call goes on.
  std::string checkpoint = {};
  double checkpoint_seconds = 60;
};

struct KMeansResult {
  /// Lower than asked, with a note, when there are too few distinct rows.
  std::size_t k = 0;
  /// From 0: largest cluster first, or in the order of `init`.
  std::vector<std::int32_t> labels;
  /// k x columns.
  std::vector<double> centers;
  /// The weighted sum over all rows of the squared distance to the row's centre.
  double inertia = 0;
  std::size_t iterations = 0;
  Report report;
};

/// Sparse data runs on the CPU.
KMeansResult kmeans(const DataView& data, const KMeansOptions& options = {}, const Context& context = {});

/// As in `KMeansOptions`.
struct AssignOptions {
  Metric metric = Metric::euclidean;
  std::span<const double> weights = {};
};

/// Gives each row the nearest of the centres, which stay as they are. It runs on the CPU.
KMeansResult assign_to_centers(const DataView& data, const MatrixView& centers,
                               const AssignOptions& options = {}, const Context& context = {});

/// rows x k distances, to about seven digits. It runs on the CPU.
std::vector<double> distances_to_centers(const DataView& data, const MatrixView& centers,
                                         Metric metric = Metric::euclidean, const Context& context = {});

}  // namespace lanewise
