// The coarse steps of t-SNE. A back end keeps the matrix and the map wherever it works on them, in
// whatever order it likes; rows cross this interface in their original numbering. On several ranks, they are
// this rank's rows, except in `map_neighbors` and for checkpoints.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/random.hpp"
#include "blocks/neighbors.hpp"
#include "tsne/division.hpp"

namespace lanewise {

class Layout {
 public:
  virtual ~Layout() = default;

  /// These three come first, in this order. The first returns the share of true neighbours that it found.
  virtual double find_neighbors(const Matrix<float>& points, std::size_t k, const Random& random) = 0;
  virtual void weigh_neighbors(double perplexity) = 0;
  virtual void place(Matrix<float> start) = 0;
  /// In place of `find_neighbors`.
  virtual void take_neighbors(Neighbors neighbors) = 0;
  /// Each row's nearest few neighbours, nearest first. Only before they are weighed. A row stands in for any
  /// that another rank has.
  virtual Matrix<std::uint32_t> nearest_neighbors(std::size_t count) = 0;

  /// Renumbers the rows so that neighbours are near in memory. A back end may keep its first order.
  virtual void reorder(bool is_laid_out) = 0;
  /// Comes once, after any first reordering and before the steps below. Returns the matrix's entries.
  virtual std::size_t finish_matrix() = 0;
  virtual void attract() = 0;
  virtual void repel() = 0;
  /// Moves the points by the forces last computed.
  virtual void move(const Step& step) = 0;

  /// Among the rows in `crowd`, the k nearest on the map to each watched one, all as places in `crowd`.
  virtual Matrix<std::uint32_t> map_neighbors(std::span<const std::uint32_t> crowd,
                                              std::span<const std::uint32_t> watched, std::size_t k) = 0;
  virtual double divergence() = 0;
  virtual Matrix<float> positions() = 0;

  /// For checkpoints.
  virtual Motion motion() = 0;
  virtual void go_on_from(const Motion& motion) = 0;
};

std::unique_ptr<Layout> make_cpu_layout(const Division& division, const Executor& executor);
std::unique_ptr<Layout> make_gpu_layout(std::size_t rows, const Executor& executor);

}  // namespace lanewise
