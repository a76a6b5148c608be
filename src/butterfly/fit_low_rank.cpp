// A low-rank fit by subspace iteration. Pixelfly's blocks can match any value, so the cells under them are
// gaps to the low-rank term: each round fills them with its last estimate.
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "butterfly/fits.hpp"
#include "butterfly/passes.hpp"

namespace lanewise::butterfly {
namespace {

double squares_of(std::span<const double> values) {
  return std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0);
}

/// Gram-Schmidt, twice. A row that adds nothing to those before it becomes 0.
void make_orthonormal(Matrix<double>& rows, const Executor& executor) {
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    executor.check_cancelled();
    const std::span row(rows[r], rows.columns());
    const double before = squares_of(row);
    for (std::size_t turn = 0; turn < 2 * r; ++turn) {
      const double* earlier = rows[turn % r];
      const double shared = std::transform_reduce(row.begin(), row.end(), earlier, 0.0);
      for (std::size_t c = 0; c < row.size(); ++c) row[c] -= shared * earlier[c];
    }
    const double left = squares_of(row), scale = left > 1e-30 * before ? 1 / std::sqrt(left) : 0;
    for (double& value : row) value *= scale;
  }
}

/// Calls visit(weight, output, input) for the cells of the matrix under pixelfly's blocks.
template <class Visit>
void for_each_covered(const LayerShape& shape, const Visit& visit) {
  if (shape.kind != LayerKind::pixelfly) return;
  const PixelBlocks blocks(shape);
  for (std::size_t output = 0; output < shape.outputs; ++output) {
    const std::size_t block = output / blocks.outputs;
    for (std::size_t slot = 0; slot < blocks.slots; ++slot) {
      const std::size_t first = (block ^ flip_of(slot)) * blocks.inputs;
      for (std::size_t i = 0; i < blocks.inputs && first + i < shape.inputs; ++i)
        visit(((block * blocks.slots + slot) * blocks.inputs + i) * blocks.outputs + output % blocks.outputs,
              output, first + i);
    }
  }
}

}  // namespace

std::vector<double> fit_low_rank(const LayerShape& shape, Matrix<double>& matrix, std::uint64_t seed,
                                 const Executor& executor) {
  constexpr std::size_t most_rounds = 200;
  std::vector<double> weights(count_weights(shape));
  const Arrays<double> factors = split_weights(shape, weights.data());
  for_each_covered(shape, [&](std::size_t weight, std::size_t output, std::size_t input) {
    factors[0][weight] = std::exchange(matrix[output][input], 0);
  });
  // The matrix is the one factor of a dense layer from the outputs to the inputs.
  const LayerShape dense{LayerKind::dense, shape.outputs, shape.inputs};
  Matrix<double> up(shape.rank, shape.outputs), down(shape.rank, shape.inputs);
  const Random random(seed);
  for (std::size_t i = 0; i < down.values().size(); ++i) down.values()[i] = random.normal(i);
  const double uncovered = squares_of(matrix.values());
  double error = INFINITY, filled = 0;
  for (std::size_t round = 0; round < most_rounds; ++round) {
    make_orthonormal(down, executor);
    run(
        Backward<double>{
            dense, shape.rank, {matrix[0]}, down[0], {nullptr, nullptr, nullptr, nullptr, up[0]}},
        executor);
    make_orthonormal(up, executor);
    run(Forward<double>{dense, shape.rank, {matrix[0], nullptr, nullptr, nullptr, up[0]}, down[0]}, executor);
    for (std::size_t i = 0; i < down.values().size(); ++i)
      factors[1][i] = down[i % shape.rank][i / shape.rank];
    const double before =
        std::exchange(error, uncovered + std::exchange(filled, 0) - squares_of(down.values()));
    for_each_covered(shape, [&](std::size_t, std::size_t output, std::size_t input) {
      double estimate = 0;
      for (std::size_t r = 0; r < shape.rank; ++r)
        estimate += factors[1][input * shape.rank + r] * up[r][output];
      error -= std::pow(std::exchange(matrix[output][input], estimate) - estimate, 2);
      filled += estimate * estimate;
    });
    const std::size_t orthonormal = shape.rank * (shape.inputs + shape.outputs);
    Trace::count({static_cast<double>(4 * shape.rank * (matrix.values().size() + orthonormal)), 0, true});
    if (before - error <= 1e-4 * std::abs(error)) break;
  }
  std::ranges::copy(up.values(), factors[2]);
  for_each_covered(shape, [&](std::size_t weight, std::size_t output, std::size_t input) {
    factors[0][weight] -= matrix[output][input];
  });
  return weights;
}

}  // namespace lanewise::butterfly
