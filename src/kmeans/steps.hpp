// The coarse steps of k-means. A back end keeps the points, and what it knows of each, where it works on
// them.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "base/indices.hpp"
#include "blocks/distances.hpp"
#include "kmeans/points.hpp"

namespace lanewise {

struct Clustering {
  Matrix<float> centers;
  /// Each row's nearest centre.
  Buffer<std::uint32_t> labels;
  /// The labels that the centres are the means of: those one step before.
  Buffer<std::uint32_t> averaged;
  std::size_t iterations = 0;
  bool converged = false;
  /// Of assigning the rows.
  Work work = {};
};

/// For k-means++. A row's mass is its weight times its squared distance to the nearest centre so far.
class SeedingSteps {
 public:
  /// A whole panel of candidates costs the same as one.
  static constexpr std::size_t trials = Panels::width;
  template <class T>
  using PerTrial = std::array<T, trials>;

  virtual ~SeedingSteps() = default;
  virtual void weigh(const Matrix<float>& centers) = 0;
  /// The rows at which the running mass reaches these shares of the total; none if the total is zero.
  virtual std::optional<PerTrial<std::uint32_t>> draw(const PerTrial<double>& shares) = 0;
  /// The total mass if each row were a centre too.
  virtual PerTrial<double> try_rows(const PerTrial<std::uint32_t>& rows) = 0;
  virtual void adopt(std::size_t trial) = 0;
};

class LloydSteps {
 public:
  struct Change {
    /// Summed over the centres.
    double squared_move;
    bool any_label;
  };

  virtual ~LloydSteps() = default;
  /// Assigns the rows.
  virtual void start(Matrix<float> centers) = 0;
  /// Moves the centres, and assigns the rows again.
  virtual Change iterate() = 0;
  virtual Matrix<float> centers() const = 0;
  /// Each row's squared distance to its centre.
  virtual Buffer<float> distances() = 0;
  /// Fills in the centres and both labellings, and ends the run.
  virtual void collect(Clustering& result) = 0;
  /// Of assigning the rows, since the start.
  virtual Work work() const = 0;
};

struct KMeansBackEnd {
  std::unique_ptr<SeedingSteps> (*seeding)(const Points&, const Executor&);
  std::unique_ptr<LloydSteps> (*lloyd)(const Points&, const Executor&);
};

extern const KMeansBackEnd cpu_kmeans;
extern const KMeansBackEnd gpu_kmeans;

}  // namespace lanewise
