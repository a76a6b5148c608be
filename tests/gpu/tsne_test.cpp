#include "lanewise/tsne.hpp"

#include "support/devices.hpp"
#include "support/forces.hpp"
#include "support/graph.hpp"
#include "tsne/gpu_affinities.hpp"
#include "tsne/gpu_descent.hpp"
#include "tsne/gpu_repulsion.hpp"
#include "tsne/layout.hpp"

namespace lanewise::test {
namespace {

LANEWISE_DEVICE_SUITE(DeviceTsne);

Affinities fetched(const gpu::Sparse& matrix) {
  const auto starts = values_of(matrix.starts), columns = values_of(matrix.columns);
  const auto values = values_of(matrix.values);
  Affinities p{{starts.begin(), starts.end() - 1}, {}, Buffer<Affinities::Entry>(starts.back())};
  for (std::size_t row = 0; row < matrix.rows(); ++row) p.sizes.push_back(starts[row + 1] - starts[row]);
  for (std::size_t i = 0; i < starts.back(); ++i) p.entries[i] = {columns.at(i), values.at(i)};
  return p;
}

void expect_repulsion_at(gpu::Device& device, std::size_t rows, std::size_t side,
                         const std::vector<float>& spans, double force_error, double z_error) {
  gpu::Repulsion repulsion(device, rows, side);
  gpu::Floats push(device, rows, 2);
  for (const float span : spans) {
    const Matrix<float> y = map_of_span(rows, span);
    const float z = repulsion.compute(gpu::Floats(device, y), push).read()[0][0];
    expect_repulsion(y, push.read(), z, force_error, z_error);
  }
}

TEST_P(DeviceTsne, RepulsionOverAllPairs) {
  for (const std::size_t rows : sizes({3, 17, 263}, {1009}))
    expect_repulsion_at(device, rows, 0, {30}, 1e-5, 1e-5);
}

TEST_P(DeviceTsne, RepulsionOnTheFineGrid) {
  if (is_slow()) return expect_repulsion_at(device, 263, 64, {5}, 0.01, 1e-3);
  expect_repulsion_at(device, 2503, 256, {1e-4F, 0.1F, 5, 17, 18, 55, 30}, 0.01, 1e-3);
  // The sparsest map that a fine grid is used for.
  expect_repulsion_at(device, 4161, gpu::largest_grid_side(4161), {100}, 0.01, 1e-3);

  Matrix<float> y = map_of_span(2503, 55);
  y[0][0] = 700;
  gpu::Floats push(device, y.rows(), 2);
  const float z =
      gpu::Repulsion(device, y.rows(), gpu::Fft::longest / 2).compute(upload(y), push).read()[0][0];
  expect_repulsion(y, push.read(), z, 0.01, 1e-3);
}

TEST_P(DeviceTsne, RepulsionOnTheCoarseGridWithNearPairs) {
  if (is_slow()) return expect_repulsion_at(device, 263, 64, {60}, 0.01, 1e-3);
  expect_repulsion_at(device, 2503, 128, {60, 200, 3000, 20}, 0.01, 1e-3);
}

TEST_P(DeviceTsne, CalibrationReachesThePerplexityAtAnyScale) {
  expect_calibration([&](const Matrix<float>& distances) {
    gpu::Floats rows = upload(distances);
    gpu::calibrate(rows, 30);
    return rows.read();
  });
}

TEST_P(DeviceTsne, AffinitiesAttractionAndDivergence) {
  for (const std::size_t rows : sizes({2, 67}, {1009})) {
    const std::size_t k = std::min<std::size_t>(rows - 1, 21);
    Neighbors near = exact_neighbors(normal_rows(rows, 6), all_indices(rows), k, Executor());
    // Row 0 becomes a hub.
    for (std::size_t row = 1; row < rows; ++row) {
      if (std::count(near.ids[row], near.ids[row + 1], 0) == 0) near.ids[row][0] = 0;
    }
    const gpu::Sparse matrix = gpu::make_affinities({{device, near.ids}, upload(near.squared_distances)}, 7);
    const Affinities p = fetched(matrix);
    gpu::Floats probabilities = upload(near.squared_distances);
    gpu::calibrate(probabilities, 7);
    expect_mean_of_both_directions(p, near.ids, probabilities.read());

    const Matrix<float> y = map_of_span(rows, 40);
    gpu::Floats pull(device, rows, 2);
    gpu::attract(matrix, upload(y), pull);
    EXPECT_LT(relative_error(pull.read(), exact_attraction(p, y)), 1e-5);
    EXPECT_NEAR(gpu::kl_divergence(matrix, upload(y), upload(Matrix<float>(1, 1, 900.0F))),
                exact_divergence(p, y, 900), 1e-5);
  }
}

TEST_P(DeviceTsne, Update) {
  for (const std::size_t rows : {1, 263}) {
    expect_update(
        rows, [&](const Motion& before, const auto& pull, const auto& push, float z, const Step& step) {
          gpu::Motion motion{upload(before.positions), upload(before.velocities), upload(before.gains)};
          gpu::descend(motion, upload(pull), upload(push), upload(Matrix<float>(1, 1, z)), step);
          return Motion{motion.positions.read(), motion.velocities.read(), motion.gains.read()};
        });
  }
}

TEST_P(DeviceTsne, TheHilbertCurveTakesOnlyShortSteps) {
  expect_only_short_steps(
      [&](const Matrix<float>& points) { return values_of(gpu::hilbert_order(upload(points))); });
}

TEST_P(DeviceTsne, AReorderedLayoutFollowsTheCpus) {
  const std::size_t rows = is_slow() ? 37 : 701;
  const std::vector<std::uint32_t> crowd = Random(1).sample(rows, rows / 2), watched{0, 5, 11};
  const auto run = [&](std::unique_ptr<Layout> layout) {
    layout->find_neighbors(normal_rows(rows, 5), 15, Random(0));
    layout->weigh_neighbors(5);
    layout->place(map_of_span(rows, 10));
    for (int iteration = 0; iteration < 2; ++iteration) {
      layout->reorder(false);
      if (iteration == 0) layout->finish_matrix();
      layout->attract();
      layout->repel();
      layout->move({2, static_cast<float>(rows), 0.8F});
    }
    Matrix<std::uint32_t> near = layout->map_neighbors(crowd, watched, 3);
    for (std::size_t i = 0; i < near.rows(); ++i) std::sort(near[i], near[i + 1]);
    return std::tuple(layout->positions(), layout->divergence(), near);
  };
  const Executor cpu;
  const auto [positions, divergence, near] = run(make_gpu_layout(rows, executor));
  const Division division(rows);
  const auto [cpu_positions, cpu_divergence, cpu_near] = run(make_cpu_layout(division, cpu));
  EXPECT_LT(squared_distance(positions[0], cpu_positions[0], 2 * rows), 1e-7 * rows);
  EXPECT_NEAR(divergence, cpu_divergence, 1e-3);
  EXPECT_TRUE(std::ranges::equal(near.values(), cpu_near.values()));
}

TEST_P(DeviceTsne, AWholeRunMatchesTheCpusQualityAndItsOwnBytes) {
  if (is_slow()) GTEST_SKIP() << "its steps are tested one by one";
  Matrix<double> data = blobs<double>(307, 60, 5);
  data[0][2] = 1e300;
  const TsneResult found = tsne(data.view(), {}, context), wanted = tsne(data.view());
  EXPECT_EQ(found.report.device, GetParam());
  EXPECT_NEAR(found.kl_divergence, wanted.kl_divergence, 0.03);
  EXPECT_NEAR(map_recall(data, found.positions), map_recall(data, wanted.positions), 0.03);
  EXPECT_TRUE(found.positions == tsne(data.view(), {}, context).positions);
}

TEST_P(DeviceTsne, TakesNeighborsAStartAndACallback) {
  if (is_slow()) GTEST_SKIP() << "its steps are tested one by one";
  Matrix<float> data = blobs(203, 4, 3);
  // These copies list only each other, and so have no neighbours of their own.
  for (std::size_t row = 1; row <= 40; ++row) std::copy_n(data[0], 4, data[3 * row]);
  const Graph graph = neighbor_graph(data, data, 31);
  const Matrix<float> start = normal_rows(203, 2);
  TsneOptions options;
  options.precomputed = true;
  options.perplexity = 10;
  options.init = start.view();
  options.iterations = 200;
  const TsneResult wanted = tsne(graph.view(), options), unwatched = tsne(graph.view(), options, context);
  std::vector<float> seen;
  options.callback = [&](const TsneProgress& now) {
    seen.assign(now.positions.begin(), now.positions.end());
    return now.iterations == 200;
  };
  const TsneResult found = tsne(graph.view(), options, context);
  EXPECT_EQ(found.report.device, GetParam());
  EXPECT_NEAR(found.kl_divergence, wanted.kl_divergence, 0.05);
  EXPECT_EQ(found.positions, seen);
  EXPECT_EQ(found.positions, unwatched.positions);
}

TEST_P(DeviceTsne, AFlatStepMovesNothingAlongY) {
  const Matrix<float> start = normal_rows(9, 2), force = normal_rows(9, 2, 2);
  gpu::Motion motion{upload(start), upload(Matrix<float>(9, 2, 0.0F)), upload(Matrix<float>(9, 2, 1.0F))};
  gpu::descend(motion, upload(force), upload(force), upload(Matrix<float>(1, 1, 2.0F)), {1, 1, 0.8F, true});
  const Matrix<float> moved = motion.positions.read();
  for (std::size_t i = 0; i < 18; ++i) EXPECT_EQ(moved.values()[i] == start.values()[i], i % 2 == 1);
}

}  // namespace
}  // namespace lanewise::test
