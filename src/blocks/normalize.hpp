// The step from the caller's numbers to float32 that keeps their structure.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace lanewise {

/// Throws unless the matrix has rows and columns and all its values are finite.
void check_matrix(const MatrixView& data, std::string_view operation, const Executor& executor);

/// The rows of a matrix, moved to their median and scaled by one power of two so that a typical row is
/// about 1 long. Means would let one far outlier push all other rows out of float32's 24 bits.
class NormalizedRows {
 public:
  /// With `unit_length`, each row is first scaled to length 1, so that distance follows the cosine.
  NormalizedRows(const MatrixView& data, bool unit_length, const Executor& executor);

  std::size_t rows() const { return data_.rows; }
  std::size_t columns() const { return data_.columns; }

  void load(std::size_t begin, std::size_t end, float* out, std::size_t out_stride) const;
  Matrix<float> load_all(const Executor& executor) const;
  /// Another matrix with the same columns, such as given centres, in the same frame.
  Matrix<float> convert(const MatrixView& other) const;

  const std::vector<double>& origin() const { return origin_; }
  double scale() const { return scale_; }

 private:
  void read(const MatrixView& view, std::size_t row, double* out) const;
  void narrow(const double* row, float* out) const;
  double reach(const double* row) const;

  MatrixView data_;
  bool unit_length_;
  std::vector<double> origin_;
  double scale_ = 1;
};

}  // namespace lanewise
