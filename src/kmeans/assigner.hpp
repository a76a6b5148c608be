// The assignment half of Lloyd's algorithm on the CPU. Each kind finds every row's nearest centre, and keeps
// what lets it skip work the next time.
#pragma once

#include <memory>
#include <span>

#include "kmeans/points.hpp"

namespace lanewise {

class Assigner {
 public:
  virtual ~Assigner() = default;

  /// `moves` has how far each centre went since the last call, whose labels come back in. Without moves,
  /// all starts afresh. Ties go to the first centre. Returns the work that was not skipped.
  virtual Work assign(const Matrix<float>& centers, std::span<const float> moves,
                      std::span<std::uint32_t> labels) = 0;
  /// For a row whose label was changed from outside.
  virtual void forget(std::size_t row) = 0;
};

/// For few columns.
std::unique_ptr<Assigner> make_hamerly_assigner(const Points& points, const Executor& executor);
/// For few columns and many centres.
std::unique_ptr<Assigner> make_yinyang_assigner(const Points& points, const Executor& executor);
/// For many columns.
std::unique_ptr<Assigner> make_elkan_assigner(const Points& points, const Executor& executor);
/// The kind that suits the points and, for more than one call, this many centres.
std::unique_ptr<Assigner> make_assigner(const Points& points, const Executor& executor, std::size_t k = 0);

}  // namespace lanewise
