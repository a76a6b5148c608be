// Slots go through all steps of a plan while they are in the cache.
#include "sim/particles/particles.hpp"

namespace lanewise::sim {
namespace {

/// Returns whether a particle was lost.
bool step_flight(const Flight& flight, const Tick& tick, std::vector<std::uint32_t>& unmoved) {
  unmoved.clear();
  fly_freely(flight, tick, unmoved);
  bool any_lost = false;
  const auto step_one = [&](std::size_t slot) {
    const Motion own =
        step_slot(load_motion(flight.motion + slot, flight.stride), slot,
                  flight.ratios != nullptr ? flight.ratios[slot] : 0, flight.swarm, &tick, flight.shapes);
    any_lost |= is_lost(own);
    store_motion(own, flight.motion + slot, flight.stride);
    if (flight.seen != nullptr) store_motion(seen_from(flight.view, own), flight.seen + slot, flight.stride);
  };
  for (const std::uint32_t slot : unmoved) step_one(slot);
  const std::size_t end = tick.first_slot + tick.births, slots = flight.swarm->slots;
  for (std::size_t slot = std::max<std::size_t>(tick.first_slot, flight.begin);
       slot < std::min(end, flight.end); ++slot)
    step_one(slot);
  for (std::size_t slot = flight.begin; slot + slots < end && slot < flight.end; ++slot) step_one(slot);
  return any_lost;
}

class CpuParticles : public Engine {
 public:
  explicit CpuParticles(Particles& model) : model_(model) {}

  void load(std::size_t step, const Executor& executor) override { model_.look(step, executor); }
  void store(const Executor& /*executor*/) override {}

  void advance(std::size_t step, std::size_t count, const Executor& executor) override {
    for (std::size_t done = 0, steps = 0; done < count; done += steps) {
      steps = std::min(count - done, Particles::Plan::most_steps);
      std::size_t lost = steps;
      for (const Particles::Group& group : model_.groups) {
        if (group.swarm.slots == 0) continue;
        model_.plan(group, step + done, steps, plan_);
        lost = std::min(lost, follow_plan(steps, executor));
      }
      if (lost < steps) throw Particles::loss(step + done + lost + 1);
    }
  }

 private:
  /// Returns how many steps lost no particle.
  std::size_t follow_plan(std::size_t steps, const Executor& executor) {
    constexpr std::size_t cached_slots = 1024, grain = 8 * cached_slots;
    const std::size_t first = plan_.swarm.first;
    std::vector<std::size_t> whole_steps(ceil_div(plan_.swarm.slots, grain), steps);
    executor.parallel_for_to_end(plan_.swarm.slots, grain, [&](std::size_t begin, std::size_t end) {
      std::vector<std::uint32_t> unmoved;
      for (std::size_t slot = begin; slot < end; slot += cached_slots) {
        Flight flight{&plan_.swarm,
                      model_.shapes.all.data(),
                      model_.ratios.empty() ? nullptr : &model_.ratios[first],
                      model_.motion[0] + first,
                      model_.motion.columns(),
                      slot,
                      std::min(slot + cached_slots, end)};
        for (std::size_t i = 0; i < steps; ++i) {
          if (i + 1 == steps && model_.seen.rows() > 0)
            flight.seen = model_.seen[0] + first, flight.view = &plan_.view;
          if (step_flight(flight, plan_.ticks[i], unmoved))
            whole_steps[begin / grain] = std::min(whole_steps[begin / grain], i);
        }
      }
    });
    return std::ranges::min(whole_steps);
  }

  Particles& model_;
  Particles::Plan plan_;
};

}  // namespace

std::unique_ptr<Engine> cpu_engine(Particles& model) { return std::make_unique<CpuParticles>(model); }

}  // namespace lanewise::sim
