#include "blocks/normalize.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/indices.hpp"
#include "base/random.hpp"
#include "base/statistics.hpp"
#include "base/view.hpp"

namespace lanewise {
namespace {

constexpr std::size_t median_sample = 501;
// Squares of this, summed over any number of columns, still fit float32.
constexpr float farthest = 1e12F;

std::size_t rows_per_chunk(std::size_t columns) { return ceil_div(std::size_t{1} << 16, columns); }

void scale_to_unit_length(double* row, std::size_t columns) {
  double largest = 0;
  for (std::size_t c = 0; c < columns; ++c) largest = std::max(largest, std::abs(row[c]));
  if (largest == 0) return;
  double squares = 0;
  for (std::size_t c = 0; c < columns; ++c) {
    row[c] /= largest;
    squares += row[c] * row[c];
  }
  const double length = std::sqrt(squares);
  for (std::size_t c = 0; c < columns; ++c) row[c] /= length;
}

}  // namespace

void check_matrix(const MatrixView& data, std::string_view operation, const Executor& executor) {
  if (data.rows == 0 || data.columns == 0) {
    throw InputError(fmt::format("{}: the data has {} rows and {} columns; it needs at least one of each",
                                 operation, data.rows, data.columns));
  }
  if (data.rows > max_rows) throw InputError(fmt::format("{}: the limit is {} rows", operation, max_rows));
  if (!is_floating(data)) return;
  const std::size_t none = data.rows * data.columns;
  const auto faults = executor.map_chunks(data.rows, rows_per_chunk(data.columns), [&](auto begin, auto end) {
    std::vector<double> row(data.columns);
    for (std::size_t r = begin; r < end; ++r) {
      read_row(data, r, row.data());
      for (std::size_t c = 0; c < data.columns; ++c) {
        if (!std::isfinite(row[c])) return r * data.columns + c;
      }
    }
    return none;
  });
  if (const std::size_t first = std::ranges::min(faults); first != none) {
    throw InputError(fmt::format("{}: row {}, column {} is not a finite number; fill or remove it", operation,
                                 first / data.columns + 1, first % data.columns + 1));
  }
}

NormalizedRows::NormalizedRows(const MatrixView& data, bool unit_length, const Executor& executor)
    : data_(data), unit_length_(unit_length), origin_(data.columns) {
  const auto chosen = Random(0).sample(rows(), median_sample);
  Matrix<double> sample(chosen.size(), columns());
  for (std::size_t i = 0; i < chosen.size(); ++i) read(data_, chosen[i], sample[i]);
  executor.parallel_for(columns(), 64, [&](std::size_t begin, std::size_t end) {
    std::vector<double> values(sample.rows());
    for (std::size_t c = begin; c < end; ++c) {
      read_column(sample.view(), c, 0, sample.rows(), values.data());
      origin_[c] = quantile(values, 0.5);
    }
  });

  std::vector<double> reaches;
  for (std::size_t i = 0; i < sample.rows(); ++i) {
    if (const double r = reach(sample[i]); r > 0) reaches.push_back(r);
  }
  // Where nearly all rows are equal, the first that differs sets the scale.
  for (std::size_t row = 0; reaches.empty() && row < rows(); ++row) {
    read(data_, row, sample[0]);
    if (const double r = reach(sample[0]); r > 0) reaches.push_back(r);
  }
  if (!reaches.empty())
    scale_ = std::ldexp(1.0, -std::clamp(std::ilogb(quantile(reaches, 0.5)), -1022, 1022));
}

void NormalizedRows::read(const MatrixView& view, std::size_t row, double* out) const {
  read_row(view, row, out);
  if (unit_length_) scale_to_unit_length(out, columns());
}

double NormalizedRows::reach(const double* row) const {
  double largest = 0;
  for (std::size_t c = 0; c < columns(); ++c) largest = std::max(largest, std::abs(row[c] - origin_[c]));
  return std::min(largest, std::numeric_limits<double>::max());
}

void NormalizedRows::narrow(const double* row, float* out) const {
  const double* origin = origin_.data();
  const double scale = scale_;
  const std::size_t count = columns();
  // Two loops, because the compiler vectorises each but not their union.
  for (std::size_t c = 0; c < count; ++c) out[c] = static_cast<float>((row[c] - origin[c]) * scale);
  for (std::size_t c = 0; c < count; ++c) {
    const float raised = out[c] > -farthest ? out[c] : -farthest;
    out[c] = raised < farthest ? raised : farthest;
  }
}

void NormalizedRows::load(std::size_t begin, std::size_t end, float* out, std::size_t out_stride) const {
  std::vector<double> row(columns());
  for (std::size_t r = begin; r < end; ++r) {
    read(data_, r, row.data());
    narrow(row.data(), out + (r - begin) * out_stride);
  }
}

Matrix<float> NormalizedRows::load_all(const Executor& executor) const {
  Matrix<float> all(rows(), columns());
  executor.parallel_for(rows(), rows_per_chunk(columns()),
                        [&](std::size_t begin, std::size_t end) { load(begin, end, all[begin], columns()); });
  return all;
}

Matrix<float> NormalizedRows::convert(const MatrixView& other) const {
  Matrix<float> converted(other.rows, columns());
  std::vector<double> row(columns());
  for (std::size_t r = 0; r < other.rows; ++r) {
    read(other, r, row.data());
    narrow(row.data(), converted[r]);
  }
  return converted;
}

}  // namespace lanewise
