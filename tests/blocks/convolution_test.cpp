#include "blocks/convolution.hpp"

#include "support/data.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(Convolution);

TEST_P(Convolution, MatchesTheDirectSumForEveryRadix) {
  const auto kernel = [](std::size_t dx, std::size_t dy) { return 1 / (1 + std::hypot(dx, dy)); };
  const auto apart = [](std::size_t a, std::size_t b) { return std::max(a, b) - std::min(a, b); };
  const Executor executor;
  for (const std::size_t side : {16, 32, 48, 80, 240}) {
    const Matrix<float> input = normal_rows(side, side);
    Matrix<float> grid = input;
    GridConvolution(
        side, kernel, [](double) { return 1.0; }, executor)
        .apply(grid, executor);
    for (std::size_t y = 0; y < side; y += side / 16) {
      const std::size_t x = (7 * y + side - 1) % side;
      double sum = 0;
      for (std::size_t i = 0; i < side * side; ++i)
        sum += input.values()[i] * kernel(apart(i % side, x), apart(i / side, y));
      EXPECT_NEAR(grid[y][x], sum, 1e-4) << side;
    }
  }
}

}  // namespace
}  // namespace lanewise::test
