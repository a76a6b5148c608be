// An inverted file: the points, grouped into cells around rough k-means centres.
#pragma once

#include <cstddef>
#include <vector>

#include "base/indices.hpp"
#include "base/random.hpp"
#include "blocks/distances.hpp"

namespace lanewise {

struct Cells {
  Panels centers;
  Groups groups;
  /// Cell c fills the places from starts[c] to starts[c + 1], a whole number of panels.
  Panels members;
  std::vector<std::size_t> starts;
};

Cells make_cells(const Matrix<float>& points, std::size_t count, const Random& random,
                 const Executor& executor);

}  // namespace lanewise
