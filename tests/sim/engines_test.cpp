#include "sim/gravity/pull.hpp"
#include "support/scenes.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(Engines);

TEST_P(Engines, GravityMatchesThePlainSum) {
  Executor executor;
  for (const std::size_t count : {1, 2, 9, 33, 129, 530}) {
    const double softening = count % 2 == 0 ? 0 : 0.7;
    expect_plain_gravity(executor, count, "", softening, 1e-13);
    expect_plain_gravity(executor, count, "precision='float32'", softening, 3e-6);
    expect_plain_gravity(executor, count, "theta=0.001", softening, 3e-6);
    expect_plain_gravity(executor, count, "theta=0.5\nprecision='float32'", softening, 0.01);
  }
}

TEST_P(Engines, AtomsMatchThePlainSumWithAnyNumberOfCells) {
  Executor executor;
  for (const char* cells : {"2", "[3,2,4]", "[5,4,4]"}) expect_plain_atoms(executor, cells, 10);
}

TEST_P(Engines, ParticlesMatchTheScalarStep) {
  Executor executor;
  expect_plain_particles(executor);
}

TEST(PackedSpins, MatchPlainOnesAtAnyWidth) {
  Executor executor;
  for (const std::size_t width : {2, 6, 126, 128, 130, 384})
    expect_plain_spins(executor, width, 2 + width % 8);
}

TEST(SimulationCuts, AndThreadsChangeNoByte) {
  Executor one({"cpu", 1, {}}), many({"cpu", 16, {}});
  for (const std::string& text :
       {std::string(busy_particles), hot_atoms("[9,9,7]") + "thermostat={temperature=8}",
        std::string("model='ising'\nsize=[130,600]\ntemperature=2"),
        std::string("model='gravity'\ndt=0.01\ntheta=0.7\nstart={generator='plummer',count=700}")})
    expect_any_cut_gives_the_same(one, many, text, 7);
}

TEST(SimulationCuts, ACancelledStepLeavesTheStateAsItWas) {
  const std::atomic<bool> stop = true;
  Executor executor, stopped({"cpu", 1, {}, &stop});
  SceneTrial trial("model='gravity'\ndt=0.01\nstart={generator='plummer',count=50}", executor);
  const std::string before = trial.bytes();
  const auto engine = trial.simulation.state_to_replace().make_engine(nullptr);
  engine->load(0, executor);
  EXPECT_THROW(engine->advance(0, 3, stopped), Cancelled);
  EXPECT_EQ(trial.bytes(), before);
}

TEST(HilbertKeys, LeadFromEachCellToANeighbour) {
  std::map<std::uint64_t, Vec3> cells;
  for (int i = 0; i < 4096; ++i) {
    const Vec3 cell(i & 15, i >> 4 & 15, i >> 8);
    cells[sim::GravityKernels<double>::hilbert_key({cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5, 0}, {},
                                                   16)] = cell;
  }
  ASSERT_EQ(cells.size(), 4096);
  for (auto cell = std::next(cells.begin()); cell != cells.end(); ++cell)
    ASSERT_EQ(length(cell->second - std::prev(cell)->second), 1);
}

}  // namespace
}  // namespace lanewise::test
