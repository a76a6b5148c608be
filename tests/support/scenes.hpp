// Each model against a plain version of its step, on the executor's device or the CPU.
#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "sim/ising/ising.hpp"
#include "sim/particles/particles.hpp"
#include "sim/simulation.hpp"

namespace lanewise::test {

using sim::Vec3;
using Vectors = std::vector<Vec3>;

struct SceneTrial {
  SceneTrial(const std::string& text, Executor& own)
      : executor(own),
        scene({"test", text, nullptr}, "", {}, 1),
        simulation(sim::read_model(scene, own), own.device()) {}

  void step(std::size_t count) {
    for (const std::size_t end = simulation.step() + count; simulation.step() < end;)
      simulation.advance_some(end - simulation.step(), executor);
  }
  sim::Frame frame() { return simulation.current(executor).frame(simulation.step()); }
  Vectors rows_of(MatrixView sim::Frame::*which) {
    const sim::Frame now = frame();
    Vectors rows;
    for (const sim::Frame::Run& run : now.alive)
      for (std::size_t i = 0; i < run.count; ++i) rows.push_back(sim::vector_at(now.*which, run.row + i));
    return rows;
  }
  Vectors positions() { return rows_of(&sim::Frame::positions); }
  Vectors velocities() { return rows_of(&sim::Frame::velocities); }
  double observed(std::string_view name) { return sim::value_of(simulation.observe(executor), name); }
  std::string bytes() {
    std::string all;
    for (const sim::Part& part : simulation.current(executor).parts())
      all.append(part.bytes.data(), part.bytes.size());
    return all;
  }

  Executor& executor;
  sim::Scene scene;
  sim::Simulation simulation;
};

inline double relative_miss(const Vectors& found, const Vectors& wanted) {
  double misses = 0, sizes = 1e-300;
  for (std::size_t i = 0; i < wanted.size(); ++i)
    misses += dot(found[i] - wanted[i], found[i] - wanted[i]), sizes += dot(wanted[i], wanted[i]);
  return std::sqrt(misses / sizes);
}

/// Velocity Verlet over all pairs. pair(offset to the other) gives an acceleration and a potential energy.
template <class Pair>
double plain_steps(Vectors& positions, Vectors& velocities, double dt, std::size_t steps, const Pair& pair) {
  double potential = 0;
  for (std::size_t half = 0; half < 2 * steps; ++half) {
    potential = 0;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const auto [pull, energy] = pair(positions[j] - positions[i]);
        velocities[i] += dt / 2 * pull, velocities[j] += -dt / 2 * pull, potential += energy;
      }
    }
    for (std::size_t i = 0; half % 2 == 0 && i < positions.size(); ++i) positions[i] += dt * velocities[i];
  }
  return potential;
}

inline void expect_plain_gravity(Executor& executor, std::size_t count, std::string_view keys,
                                 double softening, double tolerance) {
  SceneTrial trial(fmt::format("model='gravity'\ndt=1e-4\nG=3\nsoftening={}\n{}\nstart={{generator='ball',"
                               "count={},mass=0.5,radius=40}}",
                               softening, keys, count),
                   executor);
  Vectors positions = trial.positions(), velocities = trial.velocities();
  const double potential = plain_steps(positions, velocities, 1e-4, 1, [&](Vec3 apart) {
    const double distance = std::hypot(length(apart), softening);
    return std::pair(1.5 / std::pow(distance, 3) * apart, -0.75 / distance);
  });
  trial.step(1);
  EXPECT_LE(relative_miss(trial.velocities(), velocities), tolerance) << count << " " << keys;
  EXPECT_NEAR(trial.observed("potential"), potential, -tolerance * potential) << count << " " << keys;
}

/// Hot enough for the lists to be made anew within five steps.
inline std::string hot_atoms(std::string_view cells) {
  return fmt::format(
      "model='md'\ndt=0.008\ncutoff=1.6\nstart={{generator='fcc',cells={},density=0.8,temperature=10}}\n",
      cells);
}

inline void expect_plain_atoms(Executor& executor, std::string_view cells, std::size_t steps) {
  SceneTrial trial(hot_atoms(cells), executor);
  Vectors positions = trial.positions(), velocities = trial.velocities();
  const Vec3 box = *trial.frame().box;
  const double potential = plain_steps(positions, velocities, 0.008, steps, [&](Vec3 apart) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      apart[axis] -= box[axis] * std::round(apart[axis] / box[axis]);
    const double square = dot(apart, apart), sixth = square < 1.6 * 1.6 ? 1 / (square * square * square) : 0;
    return std::pair(24 * sixth * (1 - 2 * sixth) / square * apart, 4 * sixth * (sixth - 1));
  });
  trial.step(steps);
  EXPECT_LT(relative_miss(trial.velocities(), velocities), 2e-5) << cells;
  EXPECT_NEAR(trial.observed("potential"), potential / static_cast<double>(positions.size()), 2e-4) << cells;
}

constexpr const char* busy_particles = R"(model='particles'
dt=0.05
camera='eye'
frame=[{name='eye',spin=0.3,axis=[1,1,0],velocity=[0,1,0]},{name='arm',parent='eye',origin=[1,0,0],spin=2}]
fields={gravity=[0,0,-3],drag=0.2,electric=[1,0,0],magnetic=[0,1,2]}
start={generator='ball',count=70,center=[0,0,1],spread=4,charge=1}
emitter=[{rate=130,lifetime=0.2,frame='arm',spread=1,radius=0.1,charge=-1},{rate=30,lifetime=1,frame='arm',carried=true}]
plane={normal=[0,0,1],point=[0,0,-0.2],restitution=0.8}
sphere=[{center=[1,0,1],radius=0.4},{radius=2.3,inside=true}]
box={min=[-2,-1,0],max=[-1,1,1]}
)";

/// The scalar step, which the closed forms of tests/python check, one slot and one step at a time.
inline void expect_plain_particles(Executor& executor) {
  constexpr std::size_t steps = 9;
  Executor host;
  SceneTrial trial(busy_particles, executor), plain(busy_particles, host);
  auto& model = dynamic_cast<sim::Particles&>(plain.simulation.state_to_replace());
  const auto plan = std::make_unique<sim::Particles::Plan>();
  for (const sim::Particles::Group& group : model.groups) {
    for (std::size_t step = 0; step < steps; ++step) {
      model.plan(group, step, 1, *plan);
      for (std::size_t slot = 0, at = group.swarm.first; slot < group.swarm.slots; ++slot, ++at) {
        const sim::Motion before = sim::load_motion(model.motion[0] + at, model.motion.columns());
        store_motion(step_slot(before, slot, model.ratios[at], &plan->swarm, plan->ticks.data(),
                               model.shapes.all.data()),
                     model.motion[0] + at, model.motion.columns());
      }
    }
  }
  plain.simulation.go_on_from(steps, true);
  plain.simulation.prepare(host);
  trial.step(steps);
  EXPECT_EQ(trial.frame().count(), 70 + 26 + 14);
  EXPECT_LT(relative_miss(trial.positions(), plain.positions()), 1e-5);
  EXPECT_LT(relative_miss(trial.velocities(), plain.velocities()), 1e-4);
}

inline void expect_plain_spins(Executor& executor, std::size_t width, std::size_t height) {
  SceneTrial trial(fmt::format("model='ising'\nsize=[{},{}]\ntemperature=2.5\nfield=0.3", width, height),
                   executor);
  const auto& model = dynamic_cast<const sim::Ising&>(trial.simulation.model());
  Matrix<std::int8_t> spins = model.spins;
  for (std::size_t turn = 0; turn < 4; ++turn) {
    for (std::size_t row = 0; row < height; ++row) {
      for (std::size_t column = (row + turn) % 2; column < width; column += 2) {
        const int around = spins[(row + 1) % height][column] + spins[(row + height - 1) % height][column] +
                           spins[row][(column + 1) % width] + spins[row][(column + width - 1) % width];
        const std::size_t word = row * ceil_div(width, 128) + column / 128;
        double draw = 0;
        for (int bit = 0; bit < 32; ++bit)
          draw += std::ldexp(sim::draw_bits(model.random.bits(turn), 32 * word + bit) >> column / 2 % 64 & 1,
                             -1 - bit);
        spins[row][column] = draw < 1 / (1 + std::exp(-2 * (around + 0.3) / 2.5)) ? 1 : -1;
      }
    }
  }
  trial.step(2);
  trial.frame();
  EXPECT_TRUE(std::ranges::equal(model.spins.values(), spins.values())) << width << " x " << height;
}

/// The second run is cut into single steps, and loads its state anew before each.
inline void expect_any_cut_gives_the_same(Executor& one, Executor& other, const std::string& text,
                                          std::size_t steps) {
  SceneTrial whole(text, one), cut(text, other);
  const std::string start = whole.bytes();
  whole.step(steps);
  for (std::size_t step = 1; step <= steps; ++step) {
    cut.step(1);
    cut.frame();
    cut.simulation.go_on_from(step, false);
  }
  EXPECT_TRUE(whole.bytes() == cut.bytes() && whole.bytes() != start) << text;
}

}  // namespace lanewise::test
