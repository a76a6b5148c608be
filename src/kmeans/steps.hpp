// The coarse steps of k-means. A back end keeps the points, and what it knows of each, where it works on
// them.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "base/indices.hpp"
#include "blocks/distances.hpp"

namespace lanewise {

struct Clustering {
  Matrix<float> centers;
  /// The rows that each centre is the mean of: `labels`, or their state one step before.
  Groups averaged;
  /// Each row's nearest centre.
  Buffer<std::uint32_t> labels;
  double inertia = 0;
  std::size_t iterations = 0;
  bool converged = false;
};

class KMeansSteps {
 public:
  /// A whole panel of candidates costs the same as one.
  static constexpr std::size_t trials = Panels::width;
  template <class T>
  using PerTrial = std::array<T, trials>;

  struct Change {
    double inertia;
    /// Summed over the centres.
    double squared_move;
    bool any_label;
  };

  virtual ~KMeansSteps() = default;
  virtual const Matrix<float>& points() const = 0;

  /// Seeding. A row's weight is its squared distance to the nearest centre so far.
  virtual void weigh(const Matrix<float>& centers) = 0;
  /// The rows at which the running weight reaches these shares of the total; none if the total is zero.
  virtual std::optional<PerTrial<std::uint32_t>> draw(const PerTrial<double>& shares) = 0;
  /// The total weight if each row were a centre too.
  virtual PerTrial<double> try_rows(const PerTrial<std::uint32_t>& rows) = 0;
  virtual void adopt(std::size_t trial) = 0;

  /// Lloyd's algorithm. `start` assigns the rows; `iterate` moves the centres and assigns them again.
  virtual void start(Matrix<float> centers) = 0;
  virtual Change iterate() = 0;
  /// Fills in the centres, `averaged` and the labels.
  virtual void collect(Clustering& result) = 0;
};

std::unique_ptr<KMeansSteps> make_cpu_steps(const Matrix<float>& points, const Executor& executor);
std::unique_ptr<KMeansSteps> make_gpu_steps(const Matrix<float>& points, const Executor& executor);

}  // namespace lanewise
