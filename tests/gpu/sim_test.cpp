#include "support/devices.hpp"
#include "support/scenes.hpp"

namespace lanewise::test {
namespace {

LANEWISE_DEVICE_SUITE(DeviceEngines);

TEST_P(DeviceEngines, GravityMatchesThePlainSum) {
  for (const std::size_t count : sizes({41}, {1, 530})) {
    const double softening = count % 2 == 0 ? 0 : 0.7;
    expect_plain_gravity(executor, count, "", softening, 1e-13);
    expect_plain_gravity(executor, count, "theta=0.5\nprecision='float32'", softening, 0.01);
    if (is_slow()) continue;
    expect_plain_gravity(executor, count, "precision='float32'", softening, 3e-6);
    expect_plain_gravity(executor, count, "theta=0.001", softening, 3e-6);
  }
}

TEST_P(DeviceEngines, AtomsMatchThePlainSum) {
  expect_plain_atoms(executor, "2", 3);
  if (is_slow()) return;
  expect_plain_atoms(executor, "[5,4,3]", 10);
  expect_any_cut_gives_the_same(executor, executor, hot_atoms("4") + "thermostat={temperature=8}", 7);
}

TEST_P(DeviceEngines, ParticlesMatchTheScalarStep) {
  expect_plain_particles(executor);
  if (!is_slow()) expect_any_cut_gives_the_same(executor, executor, busy_particles, 7);
}

TEST_P(DeviceEngines, SpinsMatchPlainOnes) {
  for (const std::size_t width : sizes({130}, {2, 1024}))
    expect_plain_spins(executor, width, width == 1024 ? 40 : 4);
}

}  // namespace
}  // namespace lanewise::test
