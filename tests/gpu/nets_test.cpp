#include "support/nets.hpp"

#include "support/devices.hpp"

namespace lanewise::test {
namespace {

LANEWISE_DEVICE_SUITE(DeviceNets);

TEST_P(DeviceNets, RandomNetsReachThePlainNormalForm) {
  expect_plain_normal_forms({GetParam()}, 2, 6, is_slow() ? 600 : 5000);
}

TEST_P(DeviceNets, ArithmeticIsPlain) { expect_plain_arithmetic({GetParam()}, is_slow() ? 3 : 10); }

// The large one makes the heap grow.
TEST_P(DeviceNets, CopiesAddUp) {
  expect_sums_of_copies({GetParam()}, is_slow() ? 50 : 200'000, is_slow() ? 8 : 17);
}

TEST_P(DeviceNets, RandDrawsWhatTheCpuDoes) {
  const std::string text =
      "roll(r) >< (int n) | n==0 => r~[] | _ => r~rand(-1000):t, roll(t)~(n-1); roll(a)~99; roll(b)~9; a b;";
  EXPECT_EQ(NetBackEnd{GetParam()}.run(text).output, NetBackEnd().run(text).output);
}

TEST_P(DeviceNets, ManyNetsShareTheirMemory) {
  std::string text;
  for (int i = 0; i < (is_slow() ? 3 : 1000); ++i) text += "free r; r << Add(1, 2);";
  NetOptions options;
  options.max_memory = std::size_t{1} << 20;
  EXPECT_EQ(NetBackEnd{GetParam()}.run(text + "r;", options).output, "3\n");
}

TEST_P(DeviceNets, FaultsAreNamed) {
  if (is_slow()) GTEST_SKIP() << "filling the heap takes too long here";
  expect_faults_to_be_named({GetParam()});
}

}  // namespace
}  // namespace lanewise::test
