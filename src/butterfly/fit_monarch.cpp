// The best Monarch fit (Dao et al., 2022): all that passes through one hidden value is a slice of rank one.
#include <cmath>
#include <numeric>

#include "butterfly/fits.hpp"

namespace lanewise::butterfly {
namespace {

/// By power iteration from the longest row. The slice is about `left` times `right`, which has length 1.
/// Returns the passes over the slice.
std::size_t fit_rank_one(const Matrix<double>& slice, std::vector<double>& left, std::vector<double>& right) {
  constexpr std::size_t most_rounds = 200;
  const auto dot = [&](const double* a, const double* b) {
    return std::transform_reduce(a, a + right.size(), b, 0.0);
  };
  for (std::size_t r = 0; r < left.size(); ++r) left[r] = dot(slice[r], slice[r]);
  const double total = std::reduce(left.begin(), left.end());
  std::copy_n(slice[std::ranges::max_element(left) - left.begin()], right.size(), right.begin());
  double captured = 0;
  for (std::size_t round = 1; total > 0; ++round) {
    const double length = std::sqrt(dot(right.data(), right.data())), before = std::exchange(captured, 0);
    for (double& value : right) value /= length;
    for (std::size_t r = 0; r < left.size(); ++r)
      captured += std::pow(left[r] = dot(slice[r], right.data()), 2);
    if (round == most_rounds || captured - before <= 1e-6 * std::abs(total - captured)) return 2 * round;
    std::ranges::fill(right, 0);
    for (std::size_t r = 0; r < left.size(); ++r) {
      const double share = left[r] / captured;
      for (std::size_t c = 0; c < right.size(); ++c) right[c] += share * slice[r][c];
    }
  }
  return 1;
}

}  // namespace

std::vector<double> fit_monarch(const LayerShape& shape, const Matrix<double>& matrix,
                                const Executor& executor) {
  const std::size_t size = shape.block, blocks = ceil_div(shape.inputs, size),
                    groups = ceil_div(shape.outputs, size);
  std::vector<double> weights(count_weights(shape));
  const Arrays<double> factors = split_weights(shape, weights.data());
  const double flops = executor.sum(blocks * size, 16, [&](std::size_t begin, std::size_t end) {
    std::vector<double> left(groups), right(size);
    std::size_t passes = 0;
    for (std::size_t hidden = begin; hidden < end; ++hidden) {
      const std::size_t place = hidden % size, first = hidden - place;
      Matrix<double> slice(groups, size, 0);
      for (std::size_t row = place; row < shape.outputs; row += size)
        std::copy_n(matrix[row] + first, std::min(size, shape.inputs - first), slice[row / size]);
      passes += fit_rank_one(slice, left, right);
      for (std::size_t i = 0; i < size; ++i) factors[0][(first + i) * size + place] = right[i];
      for (std::size_t i = 0; i < groups; ++i) factors[1][i * blocks * size + hidden] = left[i];
    }
    return static_cast<double>(2 * passes * groups * size);
  });
  Trace::count({flops, 0, true});
  return weights;
}

}  // namespace lanewise::butterfly
