// The step from the caller's numbers to float32 that keeps their structure.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/ranks.hpp"
#include "blocks/product.hpp"

namespace lanewise {

/// The rows of a matrix, moved to their median and scaled by one power of two so that a typical row is
/// about 1 long. Means would let one far outlier push all other rows out of float32's 24 bits.
class NormalizedRows {
 public:
  /// Squares of this, summed over any number of columns, still fit float32.
  static constexpr float farthest = 1e12F;

  /// With `unit_length`, each row is first scaled to length 1, so that distance follows the cosine.
  NormalizedRows(const DataView& data, bool unit_length, const Executor& executor);
  /// Rows that need no change.
  explicit NormalizedRows(const Matrix<float>& points) : NormalizedRows(points, Share(points.rows())) {}
  NormalizedRows(const Matrix<float>& own, const Share& share);
  /// A share of the rows, in the frame of all.
  static NormalizedRows of_share(const DataView& data, const Share& share, bool unit_length,
                                 const Executor& executor);

  /// Another matrix with the same columns, such as given centres, in the same frame.
  NormalizedRows with_data(const DataView& other) const;

  const DataView& data() const { return data_; }
  std::size_t rows() const { return data_.rows(); }
  /// Rows are this rank's, and count from its first, except in the two calls that end in `anywhere`.
  const Share& share() const { return share_; }
  Ranks& ranks() const { return *share_.ranks; }
  std::size_t columns() const { return origin_.size(); }
  const std::vector<double>& origin() const { return origin_; }
  double scale() const { return scale_; }

  void load(std::span<const std::uint32_t> rows, float* out, std::size_t out_stride) const;
  void load(std::size_t begin, std::size_t end, float* out, std::size_t out_stride) const;
  Matrix<float> take(std::span<const std::uint32_t> rows) const;
  Matrix<float> take_anywhere(std::span<const std::uint32_t> rows) const;
  Matrix<float> load_all(const Executor& executor) const;
  /// For sparse data only. A column with a median other than 0 has an entry in every row.
  void load_entries(std::size_t row, std::vector<SparseEntry>& entries) const;

  /// Starts these rows on their way into the cache.
  void prefetch(std::span<const std::uint32_t> rows) const;

  /// Rows in float64, before they are moved and scaled.
  void read(std::span<const std::uint32_t> rows, double* out) const;
  Matrix<double> read_anywhere(std::span<const std::uint32_t> rows) const;

 private:
  double sparse_factor(std::size_t row) const;
  void find_origin(std::span<const std::uint32_t> sample, const Executor& executor);
  double reach(std::uint32_t row) const;

  DataView data_;
  Share share_;
  bool unit_length_ = false;
  std::vector<double> origin_;
  double scale_ = 1;
  /// The origin again, if it and the scale are exact in float32.
  std::vector<float> float_origin_;
  /// The columns whose origin is not 0.
  std::vector<std::uint32_t> moved_columns_;
};

}  // namespace lanewise
