#include "support/devices.hpp"
#include "support/layers.hpp"

namespace lanewise::test {
namespace {

LANEWISE_DEVICE_SUITE(DeviceLayers);

TEST_P(DeviceLayers, MatchThePlainOnes) {
  if (is_slow()) {
    expect_plain_results<float>({LayerKind::rotation, 5, 11, 0, 0, true, true}, 3, executor);
    expect_plain_results<float>({LayerKind::monarch, 7, 9, 0, 0, false, true}, 3, executor);
    expect_plain_results<float>({LayerKind::pixelfly, 7, 9, 2, 2}, 3, executor);
    return;
  }
  for (const auto [inputs, outputs, rows] :
       {std::array<std::size_t, 3>{1, 1, 1}, {3, 70, 5}, {64, 64, 300}, {130, 50, 37}, {16, 16, 2100}}) {
    for (const LayerShape& shape : layers_of(inputs, outputs))
      expect_plain_results<float>(shape, rows, executor);
  }
  for (std::size_t width = 4; width <= 1 << 15; width *= 2) {
    for (const bool descending : {false, true})
      expect_plain_results<float>(
          {LayerKind::butterfly, width - 1, width + width % 3 - 1, 0, 0, descending, true},
          width < 8192 ? 5 : 1, executor);
  }
}

}  // namespace
}  // namespace lanewise::test
