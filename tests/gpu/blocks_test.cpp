#include <complex>
#include <numbers>

#include "blocks/gpu_arrays.hpp"
#include "blocks/gpu_centers.hpp"
#include "blocks/gpu_fft.hpp"
#include "blocks/gpu_sparse.hpp"
#include "support/devices.hpp"
#include "support/pca.hpp"

namespace lanewise::test {
namespace {

LANEWISE_DEVICE_SUITE(DeviceBlocks);

std::vector<std::uint32_t> random_below(std::size_t limit, std::size_t count) {
  std::vector<std::uint32_t> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = Random(count).below(limit, i);
  return values;
}

TEST_P(DeviceBlocks, Reduce) {
  for (const std::size_t rows : sizes({1, 257, 2053}, {600'011})) {
    for (const std::size_t columns : {1, 2, 16}) {
      const Matrix<float> values = normal_rows(rows, columns);
      const auto reduced = [&](gpu::Reduction how) { return values_of(gpu::reduce(upload(values), how)); };
      const auto sums = reduced(gpu::Reduction::sum), lows = reduced(gpu::Reduction::min),
                 highs = reduced(gpu::Reduction::max);
      for (std::size_t c = 0; c < columns; ++c) {
        std::vector<double> column(rows);
        for (std::size_t r = 0; r < rows; ++r) column[r] = values[r][c];
        ASSERT_NEAR(sums.at(c), std::accumulate(column.begin(), column.end(), 0.0), 2e-6 * std::sqrt(rows));
        ASSERT_EQ(lows.at(c), std::ranges::min(column));
        ASSERT_EQ(highs.at(c), std::ranges::max(column));
      }
    }
  }
}

TEST_P(DeviceBlocks, Scan) {
  for (const std::size_t count : sizes({1, 257, 2048, 4099}, {4'200'013})) {
    std::vector<std::uint32_t> wanted = random_below(1000, count);
    gpu::Indices values = upload(wanted);
    gpu::scan(values);
    std::exclusive_scan(wanted.begin(), wanted.end(), wanted.begin(), 0U);
    ASSERT_TRUE(values_of(values) == wanted) << count;
  }
}

TEST_P(DeviceBlocks, SortIsStable) {
  for (const std::size_t count : sizes({1, 257, 2053}, {2048, 300'007})) {
    for (const std::uint32_t highest : {0U, 16U, UINT32_MAX}) {
      const std::vector<std::uint32_t> keys = random_below(highest + std::size_t{1}, count);
      const gpu::Sorted sorted = gpu::sort(upload(keys), highest);
      std::vector<std::uint32_t> order = all_indices(count);
      std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return keys[i]; });
      ASSERT_TRUE(values_of(sorted.order) == order) << count << " " << highest;
      for (std::uint32_t& i : order) i = keys[i];
      ASSERT_TRUE(values_of(sorted.keys) == order);
    }
  }
}

TEST_P(DeviceBlocks, MeansOfGroups) {
  for (const std::size_t rows : sizes({1, 331}, {50'021})) {
    for (const auto& [columns, k] : {std::pair<std::size_t, std::size_t>(1, 1), {7, 3}, {3, 401}}) {
      const Matrix<float> points = blobs(rows, columns, 2);
      const std::vector<std::uint32_t> keys = random_below(k, rows);
      gpu::Floats centers = upload(Matrix<float>(k, columns, 9.0F));
      const auto moves = values_of(gpu::move_to_means(upload(points), gpu::Groups(upload(keys), k), centers));
      const Matrix<float> found = centers.read();
      const Groups groups(keys, k);
      for (std::size_t i = 0; i < k * columns; ++i) {
        const auto members = groups[i / columns];
        double mean = members.empty() ? 9 : 0;
        for (const auto row : members) mean += points[row][i % columns] / static_cast<double>(members.size());
        ASSERT_NEAR(found.values()[i], mean, 5e-5);
        ASSERT_NEAR(std::sqrt(moves[i]), std::abs(mean - 9), 1e-4);
      }
    }
  }
}

TEST_P(DeviceBlocks, SparseProductInAnyOrder) {
  for (const std::size_t rows : sizes({1, 67}, {10'007})) {
    std::vector<std::uint32_t> starts = random_below(50, rows + 1);
    starts[rows / 2] = 1000;
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    const std::vector<std::uint32_t> columns = random_below(rows, starts.back());
    const Matrix<float> values = normal_rows(starts.back(), 1), vector = normal_rows(rows, 1, 2);
    Matrix<double> wanted(rows, 1, 0.0);
    for (std::size_t r = 0; r < rows; ++r) {
      for (std::size_t at = starts[r]; at < starts[r + 1]; ++at)
        wanted[r][0] += double{values[at][0]} * vector[columns[at]][0];
    }
    const gpu::Sparse matrix{upload(starts), upload(columns), upload(values)};
    EXPECT_LT(relative_error(gpu::multiply(matrix, upload(vector)).read(), wanted), 1e-5);
    std::vector<std::uint32_t> order = all_indices(rows);
    std::ranges::sort(order, {}, [](std::uint32_t row) { return Random(3).bits(row); });
    const gpu::Floats product =
        gpu::multiply(gpu::renumbered(matrix, upload(order)), upload(take_rows(vector, order)));
    EXPECT_LT(relative_error(product.read(), take_rows(wanted, order)), 1e-5);
  }
}

TEST_P(DeviceBlocks, FftMatchesTheDirectSum) {
  const gpu::Fft fft(device);
  for (const std::size_t length : sizes({1, 2, 4, 8, 64, 512}, {1024, 2048, 4096})) {
    const Matrix<float> input = normal_rows(3, 2 * length);
    std::vector<std::complex<double>> turns(length);
    for (const bool inverse : {false, true}) {
      for (std::size_t i = 0; i < length; ++i)
        turns[i] = std::polar(1.0, (inverse ? 2 : -2) * std::numbers::pi * i / length);
      Matrix<double> wanted(3, 2 * length);
      for (std::size_t i = 0; i < 3 * length; ++i) {
        std::complex<double> sum;
        for (std::size_t j = 0; j < length; ++j)
          sum += std::complex<double>(input[i / length][2 * j], input[i / length][2 * j + 1]) *
                 turns[i * j & (length - 1)];
        std::tie(wanted.values()[2 * i], wanted.values()[2 * i + 1]) = std::pair(sum.real(), sum.imag());
      }
      gpu::Floats rows = upload(input);
      fft.transform(rows, inverse);
      EXPECT_LT(relative_error(rows.read(), wanted), 1e-6) << length;
    }
  }
}

TEST_P(DeviceBlocks, ConvolutionMatchesTheDirectSumAndKeepsItsKernel) {
  const auto kernel = [](double dx, double dy) { return 1 / (1 + std::hypot(dx, dy)); };
  gpu::GridConvolution convolution(device, is_slow() ? 8 : 256, [](double) { return 1.0; });
  for (const std::uint32_t side : sizes({2, 8}, {64, 256})) {
    Matrix<float> quadrant(side + 1, side + 1);
    for (std::size_t y = 0; y <= side; ++y) {
      for (std::size_t x = 0; x <= side; ++x) quadrant[y][x] = kernel(x, y);
    }
    for (const std::uint32_t is_new : {1, 0}) {
      const Matrix<float> input = normal_rows(side, side, is_new);
      gpu::Floats grid = upload(input);
      convolution.apply(upload(std::vector{side, is_new}), upload(is_new != 0 ? quadrant : input), grid);
      const Matrix<float> found = grid.read();
      for (int y = 0; y < std::ssize(found.values()) / side; y += 1 + side / 16) {
        const int x = (7 * y + side - 1) % side;
        double sum = 0;
        for (int row = 0; row < static_cast<int>(side); ++row) {
          for (int column = 0; column < static_cast<int>(side); ++column)
            sum += input[row][column] * kernel(column - x, row - y);
        }
        ASSERT_NEAR(found[y][x], sum, 1e-4) << side;
      }
    }
  }
}

TEST_P(DeviceBlocks, PrincipalComponentsKeepTheDistancesOfLowRankData) {
  for (const std::size_t columns : sizes({7}, {101, 1601}))
    expect_distances_kept(flat_rows(67, columns), 3, executor);
  Matrix<double> data = flat_rows(is_slow() ? 67 : 5003, is_slow() ? 9 : 67);
  data[0][5] = 1e18;
  expect_distances_kept(data, 4, executor);
  // A row that was pulled in to find the axes still lands at its full distance.
  data = flat_rows(67, 5);
  for (std::size_t c = 0; c < 5; ++c) data[66][c] = 1e9 + 1000 * (data[66][c] - 1e9);
  expect_distances_kept(data, 3, executor);
}

}  // namespace
}  // namespace lanewise::test
