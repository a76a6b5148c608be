#include "blocks/normalize.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/indices.hpp"
#include "base/random.hpp"
#include "base/statistics.hpp"
#include "base/view.hpp"
#include "blocks/narrowing.hpp"

namespace lanewise {
namespace {

constexpr std::size_t median_sample = 501;

/// What scales these values to length 1, as far as float64 allows.
double unit_factor(std::span<const double> values) {
  // Four sums, which need not wait for each other.
  std::array<double, 4> sums{};
  for (std::size_t i = 0; i + 4 <= values.size(); i += 4) {
    for (std::size_t j = 0; j < 4; ++j) sums[j] += values[i + j] * values[i + j];
  }
  for (const double value : values.last(values.size() % 4)) sums[0] += value * value;
  double length = std::sqrt(sums[0] + sums[1] + sums[2] + sums[3]);
  if (length > 1e-140 && length < 1e140) return 1 / length;
  length = 0;
  for (const double value : values) length = std::hypot(length, value / 1024);
  return length == 0 ? 1 : std::min(1 / length / 1024, std::numeric_limits<double>::max());
}

bool is_modest_float(double value) { return std::abs(value) < 1e30 && static_cast<float>(value) == value; }

}  // namespace

NormalizedRows::NormalizedRows(const DataView& data, bool unit_length, const Executor& executor)
    : data_(data), share_(data.rows()), unit_length_(unit_length), origin_(data.columns()) {
  const auto sample = Random(0).sample(rows(), median_sample);
  find_origin(sample, executor);
  for (std::uint32_t c = 0; c < columns(); ++c) {
    if (origin_[c] != 0) moved_columns_.push_back(c);
  }

  std::vector<double> reaches;
  for (const std::uint32_t row : sample) {
    if (const double r = reach(row); r > 0) reaches.push_back(r);
  }
  // Where nearly all rows are equal, the first that differs sets the scale.
  for (std::uint32_t row = 0; reaches.empty() && row < rows(); ++row) {
    if (const double r = reach(row); r > 0) reaches.push_back(r);
  }
  if (!reaches.empty())
    scale_ = std::ldexp(1.0, -std::clamp(std::ilogb(quantile(reaches, 0.5)), -1022, 1022));
  if (is_modest_float(scale_) && std::ranges::all_of(origin_, is_modest_float))
    float_origin_.assign(origin_.begin(), origin_.end());
}

NormalizedRows::NormalizedRows(const Matrix<float>& own, const Share& share)
    : data_(own.view()), share_(share), origin_(own.columns()), float_origin_(own.columns()) {}

NormalizedRows NormalizedRows::of_share(const DataView& data, const Share& share, bool unit_length,
                                        const Executor& executor) {
  // A dense table may be a mapped file, of which each rank should touch only its own part.
  Matrix<double> sample;
  if (data.dense() != nullptr && !share.ranks->is_alone()) {
    sample = share.collect<double>(
        Random(0).sample(share.all, median_sample), data.columns(),
        [&](std::uint32_t row, double* out) { read_row(*data.dense(), share.first + row, out); });
  }
  const bool sample_tells = sample.rows() > 1 && !std::equal(sample[1], sample[sample.rows()], sample[0]);
  NormalizedRows own(sample_tells ? sample.view() : data, unit_length, executor);
  own.data_ = rows_of(data, share.first, share.count), own.share_ = share;
  return own;
}

NormalizedRows NormalizedRows::with_data(const DataView& other) const {
  NormalizedRows result = *this;
  result.data_ = other, result.share_ = Share(other.rows());
  return result;
}

void NormalizedRows::find_origin(std::span<const std::uint32_t> sample, const Executor& executor) {
  if (const SparseView* sparse = data_.sparse()) {
    std::vector<std::vector<double>> listed(columns());
    for (const std::uint32_t row : sample) {
      const double factor = sparse_factor(row);
      for (auto entry = sparse->starts[row]; entry < sparse->starts[row + 1]; ++entry)
        listed[sparse->entry_columns[entry]].push_back(factor * entry_at(*sparse, entry));
    }
    for (std::size_t c = 0; c < columns(); ++c) {
      if (2 * listed[c].size() <= sample.size()) continue;
      listed[c].resize(sample.size());
      origin_[c] = quantile(listed[c], 0.5);
    }
    return;
  }
  Matrix<double> cells(sample.size(), columns());
  read(sample, cells[0]);
  executor.parallel_for(columns(), 64, [&](std::size_t begin, std::size_t end) {
    std::vector<double> values(cells.rows());
    for (std::size_t c = begin; c < end; ++c) {
      read_column(cells.view(), c, 0, cells.rows(), values.data());
      origin_[c] = quantile(values, 0.5);
    }
  });
}

double NormalizedRows::sparse_factor(std::size_t row) const {
  if (!unit_length_) return 1;
  const SparseView& sparse = *data_.sparse();
  std::vector<double> values(sparse.starts[row + 1] - sparse.starts[row]);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = entry_at(sparse, sparse.starts[row] + i);
  return unit_factor(values);
}

double NormalizedRows::reach(std::uint32_t row) const {
  double largest = 0;
  if (const SparseView* sparse = data_.sparse()) {
    const double factor = sparse_factor(row);
    const auto include = [&](std::size_t c) {
      largest = std::max(largest, std::abs(factor * value_at(*sparse, row, c) - origin_[c]));
    };
    std::for_each(sparse->entry_columns + sparse->starts[row],
                  sparse->entry_columns + sparse->starts[row + 1], include);
    std::ranges::for_each(moved_columns_, include);
  } else {
    Buffer<double> values(columns());
    read({&row, 1}, values.data());
    for (std::size_t c = 0; c < columns(); ++c) largest = std::max(largest, std::abs(values[c] - origin_[c]));
  }
  return std::min(largest, std::numeric_limits<double>::max());
}

void NormalizedRows::read(std::span<const std::uint32_t> rows, double* out) const {
  if (data_.dense() != nullptr) widen_rows(*data_.dense(), rows, out);
  for (std::size_t i = 0; i < rows.size() && (unit_length_ || data_.sparse() != nullptr); ++i) {
    const std::span row(out + i * columns(), columns());
    if (data_.sparse() != nullptr) read_row(*data_.sparse(), rows[i], row.data());
    const double factor = unit_length_ ? unit_factor(row) : 1;
    for (double& value : row) value *= factor;
  }
}

void NormalizedRows::load(std::span<const std::uint32_t> rows, float* out, std::size_t out_stride) const {
  const Narrowing narrowing{origin_.data(), float_origin_.empty() ? nullptr : float_origin_.data(), scale_,
                            farthest};
  if (data_.dense() != nullptr && !unit_length_)
    return narrow_rows(*data_.dense(), rows, narrowing, out, out_stride);
  Matrix<double> row(1, columns());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    read(rows.subspan(i, 1), row[0]);
    narrow_rows(row.view(), std::array{0U}, narrowing, out + i * out_stride, out_stride);
  }
}

void NormalizedRows::load(std::size_t begin, std::size_t end, float* out, std::size_t out_stride) const {
  std::vector<std::uint32_t> rows(end - begin);
  std::iota(rows.begin(), rows.end(), begin);
  load(rows, out, out_stride);
}

Matrix<float> NormalizedRows::take(std::span<const std::uint32_t> rows) const {
  Matrix<float> taken(rows.size(), columns());
  load(rows, taken[0], columns());
  return taken;
}

Matrix<float> NormalizedRows::take_anywhere(std::span<const std::uint32_t> rows) const {
  if (ranks().is_alone()) return take(rows);
  return share_.collect<float>(rows, columns(), [&](std::uint32_t row, float* out) {
    load({&row, 1}, out, columns());
  });
}

Matrix<double> NormalizedRows::read_anywhere(std::span<const std::uint32_t> rows) const {
  return share_.collect<double>(rows, columns(), [&](std::uint32_t row, double* out) {
    read({&row, 1}, out);
  });
}

Matrix<float> NormalizedRows::load_all(const Executor& executor) const {
  Matrix<float> all(rows(), columns());
  executor.parallel_for(rows(), ceil_div(std::size_t{1} << 16, columns()),
                        [&](std::size_t begin, std::size_t end) { load(begin, end, all[begin], columns()); });
  return all;
}

void NormalizedRows::prefetch(std::span<const std::uint32_t> rows) const {
  const MatrixView* view = data_.dense();
  if (view == nullptr || view->column_stride != 1) return;
  const auto [start, size] = std::visit(
      [](const auto* data) { return std::pair(reinterpret_cast<const char*>(data), sizeof(*data)); },
      view->data);
  for (const std::uint32_t row : rows) {
    const char* first = start + row * view->row_stride * size;
    for (std::size_t byte = 0; byte < view->columns * size; byte += 64) __builtin_prefetch(first + byte);
    __builtin_prefetch(first + view->columns * size - 1);
  }
}

void NormalizedRows::load_entries(std::size_t row, std::vector<SparseEntry>& entries) const {
  const SparseView& sparse = *data_.sparse();
  const double factor = sparse_factor(row);
  const auto add = [&](std::uint32_t c, double value) {
    const double moved = std::clamp<double>((factor * value - origin_[c]) * scale_, -farthest, farthest);
    entries.push_back({c, static_cast<float>(moved)});
  };
  entries.clear();
  for (auto entry = sparse.starts[row]; entry < sparse.starts[row + 1]; ++entry) {
    if (origin_[sparse.entry_columns[entry]] == 0) add(sparse.entry_columns[entry], entry_at(sparse, entry));
  }
  for (const std::uint32_t c : moved_columns_) add(c, value_at(sparse, row, c));
}

}  // namespace lanewise
