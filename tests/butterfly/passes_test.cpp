#include "support/layers.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(Layers);

TEST_P(Layers, MatchThePlainOnesAtRandomSizes) {
  const Executor executor;
  const Random random(8);
  for (std::size_t i = 0; i < 12; ++i) {
    const auto size = [&](std::size_t draw, std::size_t most) {
      return 1 + random.stream(i).below(most, draw);
    };
    for (const LayerShape& shape : layers_of(size(0, 3 + i * i), size(1, 3 + 2 * i * i))) {
      expect_plain_results<float>(shape, size(2, 20), executor);
      expect_plain_results<double>(shape, size(3, 9), executor);
    }
  }
}

TEST_P(Layers, MatchWithEveryNumberOfLevels) {
  const Executor executor;
  for (std::size_t width = 2; width <= 4096; width *= 2) {
    for (const bool descending : {false, true}) {
      expect_plain_results<float>({LayerKind::butterfly, width, width, 0, 0, descending, true}, width % 3,
                                  executor);
      expect_plain_results<double>({LayerKind::butterfly, width, width, 0, 0, descending}, 1, executor);
    }
  }
}

TEST_P(Layers, MatchWithManyRowsLongSumsAndAnyBlock) {
  const Executor executor;
  for (const LayerShape& shape : layers_of(20, 33)) expect_plain_results<float>(shape, 301, executor);
  expect_plain_results<float>({LayerKind::dense, 300, 272}, 14, executor);
  expect_plain_results<float>({LayerKind::monarch, 4200, 1100, 64}, 13, executor);
  expect_plain_results<double>({LayerKind::monarch, 600, 600, 32}, 14, executor);
  for (const std::size_t block : {1, 2, 8, 32, 64}) {
    expect_plain_results<float>({LayerKind::monarch, 64, 128, block}, 7, executor);
    expect_plain_results<float>({LayerKind::pixelfly, 64, 64, block, 3}, 7, executor);
  }
}

TEST_P(Layers, TakeAnglesOfAnySize) {
  LayerTrial<float> trial{{LayerKind::rotation, 64, 64}, 2};
  for (std::size_t i = 0; i < trial.weights.size(); ++i)
    trial.weights[i] = std::ldexp(trial.weights[i], static_cast<int>(i % 40));
  trial.run(Executor());
  EXPECT_LT(relative_distance(trial.outputs, plain_layer(trial.shape, trial.weights, trial.inputs)), 2e-6);
}

TEST(LayerThreads, DoNotChangeAResult) {
  for (const LayerShape& shape : layers_of(100, 130)) {
    LayerTrial<float> one{butterfly::completed(shape), 270}, three = one;
    one.run(Executor(with_threads(1)));
    three.run(Executor(with_threads(3)));
    EXPECT_EQ(one.outputs, three.outputs);
    EXPECT_EQ(one.by_weight, three.by_weight);
    EXPECT_EQ(one.by_input, three.by_input);
  }
}

}  // namespace
}  // namespace lanewise::test
