// The hierarchical fit of Le, Zheng, Riccietti and Gribonval (2022), which peels off one level at a time. The
// two rows that a level joins are multiples of one row on the columns that come through one of its inputs: a
// rank-one fit of two rows gives the two weights, and the row that the remaining levels must match.
#include <cmath>

#include "butterfly/fits.hpp"

namespace lanewise::butterfly {
namespace {

struct TwoRows {
  double low_squares = 0, products = 0, high_squares = 0;
  double low_weight = 0, high_weight = 0;
};

/// One stack's rows of the matrix. A row that a level leaves is kept in the place of its lowest relative.
struct Peeling {
  const LayerShape& shape;
  Stacks stacks;
  double* values;
  std::size_t rows;
  double* weights;

  void peel(std::size_t level, std::size_t row) const {
    const std::size_t gap = std::size_t{1} << level, columns = shape.inputs;
    // Columns that agree in the levels peeled so far come through the same input.
    const std::size_t shift = shape.descending ? 0 : level, mask = shape.descending ? 2 * gap - 1 : SIZE_MAX;
    std::vector<TwoRows> routes(std::min((columns - 1) >> shift, mask) + 1);
    double* low = values + row * columns;
    const auto high = [&](std::size_t c) { return row + gap < rows ? low[gap * columns + c] : 0; };
    for (std::size_t c = 0; c < columns; ++c) {
      TwoRows& route = routes[(c >> shift) & mask];
      route.low_squares += low[c] * low[c], route.products += low[c] * high(c),
          route.high_squares += high(c) * high(c);
    }
    double* own = weights + level * 2 * stacks.width;
    for (std::size_t r = 0; r < routes.size(); ++r) {
      TwoRows& route = routes[r];
      const double angle = std::atan2(2 * route.products, route.low_squares - route.high_squares) / 2;
      route.low_weight = std::cos(angle), route.high_weight = std::sin(angle);
      const std::size_t input = row | r << shift;
      own[input] = (input & gap) != 0 ? route.high_weight : route.low_weight;
      own[stacks.width + (input ^ gap)] = (input & gap) != 0 ? route.low_weight : route.high_weight;
    }
    for (std::size_t c = 0; c < columns; ++c) {
      const TwoRows& route = routes[(c >> shift) & mask];
      low[c] = route.low_weight * low[c] + route.high_weight * high(c);
    }
  }

  void run(const Executor& executor) const {
    std::size_t peeled = 0, level = 0;
    for (std::size_t step = 0; step < stacks.levels; ++step) {
      level = shape.descending ? step : stacks.levels - 1 - step;
      peeled |= std::size_t{1} << level;
      executor.parallel_for(rows, ceil_div(1 << 17, shape.inputs), [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row)
          if ((row & peeled) == 0) peel(level, row);
      });
    }
    // What is left is one factor for each input.
    double* own = weights + level * 2 * stacks.width;
    for (std::size_t c = 0; c < shape.inputs; ++c)
      own[c] *= values[c], own[stacks.width + (c ^ std::size_t{1} << level)] *= values[c];
  }
};

}  // namespace

std::vector<double> fit_levels(const LayerShape& shape, Matrix<double>& matrix, const Executor& executor) {
  const Stacks stacks(shape);
  std::vector<double> weights(count_weights(shape));
  for (std::size_t stack = 0, first = 0; stack < stacks.count; ++stack, first += stacks.width) {
    Peeling{shape, stacks, matrix[first], std::min(stacks.width, shape.outputs - first),
            weights.data() + stack * stacks.weights_each()}
        .run(executor);
  }
  // There are about as many peels as rows, each with three products and a blend for each column.
  Trace::count({9 * static_cast<double>(matrix.values().size()), 0, true});
  return weights;
}

}  // namespace lanewise::butterfly
