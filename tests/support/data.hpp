// Seeded data, and plain measures of a result.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/indices.hpp"
#include "base/random.hpp"
#include "io/delimited.hpp"

namespace lanewise::test {

inline Context with_threads(int threads) {
  Context context;
  context.threads = threads;
  return context;
}

template <class T = float>
Matrix<T> normal_rows(std::size_t rows, std::size_t columns, std::uint64_t seed = 1, double deviation = 1) {
  Matrix<T> data(rows, columns);
  for (std::size_t i = 0; i < rows * columns; ++i) data.values()[i] = deviation * Random(seed).normal(i);
  return data;
}

/// Row i is in group i % groups, with unit noise around a centre drawn with this spread.
template <class T = float>
Matrix<T> blobs(std::size_t rows, std::size_t columns, std::size_t groups, std::uint64_t seed = 1,
                double spread = 20) {
  Matrix<T> data = normal_rows<T>(rows, columns, seed);
  const Matrix<T> centers = normal_rows<T>(groups, columns, seed + 1000, spread);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t c = 0; c < columns; ++c) data[i][c] += centers[i % groups][c];
  }
  return data;
}

inline std::vector<std::int32_t> blob_labels(std::size_t rows, std::size_t groups) {
  std::vector<std::int32_t> labels(rows);
  for (std::size_t i = 0; i < rows; ++i) labels[i] = static_cast<std::int32_t>(i % groups);
  return labels;
}

template <class A, class B>
double squared_distance(const A* a, const B* b, std::size_t columns) {
  double sum = 0;
  for (std::size_t c = 0; c < columns; ++c) sum += std::pow(static_cast<double>(a[c]) - b[c], 2);
  return sum;
}

inline double relative_error(const Matrix<float>& found, const Matrix<double>& wanted) {
  const std::vector<double> zero(wanted.values().size());
  return std::sqrt(squared_distance(found[0], wanted[0], zero.size()) /
                   squared_distance(zero.data(), wanted[0], zero.size()));
}

/// The k other rows nearest to `row`, nearest first.
template <class T>
std::vector<std::uint32_t> nearest_rows(const T* data, std::size_t rows, std::size_t columns, std::size_t row,
                                        std::size_t k) {
  std::vector<double> distances(rows);
  for (std::size_t j = 0; j < rows; ++j)
    distances[j] = squared_distance(data + row * columns, data + j * columns, columns);
  auto others = all_indices(rows);
  std::erase(others, row);
  std::partial_sort(others.begin(), others.begin() + k, others.end(),
                    [&](auto a, auto b) { return distances[a] < distances[b]; });
  others.resize(k);
  return others;
}

/// The share of rows' 10 nearest that are also their 10 nearest on the map, over about 200 rows.
template <class T>
double map_recall(const Matrix<T>& data, const std::vector<float>& positions) {
  double hits = 0, total = 0;
  for (std::size_t row = 0; row < data.rows(); row += ceil_div(data.rows(), 200), total += 10) {
    const auto truth = nearest_rows(data[0], data.rows(), data.columns(), row, 10);
    for (const auto j : nearest_rows(positions.data(), data.rows(), 2, row, 10))
      hits += std::ranges::count(truth, j);
  }
  return hits / total;
}

inline Table parse_table(const std::string& text, const ReadOptions& options = {},
                         std::size_t chunk_bytes = 1 << 20) {
  // An exact allocation, so that the sanitizer sees any read past the end.
  const auto bytes = std::make_shared<std::vector<char>>(text.begin(), text.end());
  Executor executor;
  Table table =
      read_delimited({"t.csv", {bytes->data(), bytes->size()}, bytes}, options, executor, chunk_bytes);
  table.report = executor.report();
  return table;
}

}  // namespace lanewise::test
