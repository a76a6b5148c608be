// An inverted file: the points, grouped into cells around rough k-means centres.
#pragma once

#include <cstddef>
#include <vector>

#include "base/indices.hpp"
#include "base/random.hpp"
#include "blocks/distances.hpp"

namespace lanewise {

struct CellDirectory {
  Matrix<float> center_rows;
  Panels centers;
  Buffer<std::uint32_t> sizes;
};

struct Cells : CellDirectory {
  Groups groups;
  /// Cell c fills the places from starts[c] to starts[c + 1], a whole number of panels.
  Panels members;
  std::vector<std::size_t> starts;
};

/// A few rounds of k-means on a sample.
Matrix<float> rough_centers(const Matrix<float>& points, std::size_t count, const Random& random,
                            const Executor& executor);

Cells make_cells(const Matrix<float>& points, std::size_t count, const Random& random,
                 const Executor& executor);

/// For many rows: each region of them is cut into cells by itself, so that no row meets all centres.
Cells make_small_cells(const Matrix<float>& points, std::size_t rows_a_cell, const Random& random,
                       const Executor& executor);

/// For each of these centres, the nearest of all, in no order and with itself among them.
Matrix<std::uint32_t> nearest_cells(const Matrix<float>& centers, const Panels& all, std::size_t begin,
                                    std::size_t end, std::size_t count);

}  // namespace lanewise
