#include "npb/npb.hpp"

#include <gmock/gmock.h>

#include "support/devices.hpp"

namespace lanewise::test {
namespace {

LANEWISE_DEVICE_SUITE(DeviceNpb);

/// The command's tests verify whole runs.
TEST_P(DeviceNpb, AnIterationMatchesTheCpus) {
  const Executor host;
  for (std::size_t benchmark = 0; benchmark < npb::benchmark_names.size(); ++benchmark) {
    const std::string_view name = npb::benchmark_names[benchmark];
    if (is_slow() && (name == "cg" || name == "ft" || name == "mg")) continue;
    const auto values_on = [&](const Executor& own) {
      const auto made = npb::problem_of(benchmark, 0).make(own);
      made->reset(), made->run(1);
      return made->values();
    };
    const std::vector<double> wanted = values_on(host), found = values_on(executor);
    for (std::size_t i = 0; i < wanted.size(); ++i)
      EXPECT_NEAR(found.at(i), wanted[i], 1e-11 * std::abs(wanted[i])) << name;
  }
}

TEST_P(DeviceNpb, ADeviceWithoutFloat64SaysSo) {
  gpu::FoundDevice narrow = found();
  narrow.has_float64 = false;
  EXPECT_THAT([&] { gpu::Device(narrow).require_float64("this"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("this needs float64")));
}

}  // namespace
}  // namespace lanewise::test
