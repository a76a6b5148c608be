#include "gpu/array.hpp"
#include "sim/particles/particles.hpp"

namespace lanewise::sim {
namespace {

constexpr gpu::Program particle_kernels{
    "particles.cl",
#include "embedded/particles/particles.cl.inc"
};

class DeviceParticles : public Engine {
 public:
  DeviceParticles(Particles& model, gpu::Device& device)
      : model_(model),
        device_(device),
        motion_(device, model.motion.values().size()),
        seen_(device, model.seen.values().size()),
        ratios_(device, model.ratios),
        shapes_(device, as_words(std::span(model.shapes.all))),
        lost_(device, 1) {}

  void load(std::size_t step, const Executor& executor) override {
    model_.look(step, executor);
    motion_.write(model_.motion.values()), seen_.write(model_.seen.values());
    lost_.write(std::array{0U});
  }

  void store(const Executor& /*executor*/) override {
    motion_.read_into(model_.motion.values()), seen_.read_into(model_.seen.values());
  }

  void advance(std::size_t step, std::size_t count, const Executor& /*executor*/) override {
    for (std::size_t done = 0, steps = 0; done < count; done += steps) {
      steps = std::min(count - done, Particles::Plan::most_steps);
      for (const Particles::Group& group : model_.groups) {
        if (group.swarm.slots == 0) continue;
        model_.plan(group, step + done, steps, plan_);
        gpu::Indices plan(device_, sizeof plan_ / sizeof(uint));
        plan.write(as_words(std::span(&plan_, 1))
                       .first((offsetof(Particles::Plan, ticks) + steps * sizeof(Tick)) / sizeof(uint)));
        device_.launch(particle_kernels, "step_swarm", gpu::items(group.swarm.slots), plan, steps, shapes_,
                       unsigned{ratios_.size() > 0}, ratios_, motion_, model_.motion.columns(),
                       unsigned{seen_.size() > 0}, seen_, lost_);
      }
      if (const std::uint32_t left = lost_.read()[0][0]; left > 0)
        throw Particles::loss(step + done + steps - left + 1);
    }
  }

 private:
  Particles& model_;
  gpu::Device& device_;
  gpu::Floats motion_, seen_, ratios_;
  gpu::Indices shapes_, lost_;
  Particles::Plan plan_;
};

}  // namespace

std::unique_ptr<Engine> device_engine(Particles& model, gpu::Device& device) {
  return std::make_unique<DeviceParticles>(model, device);
}

}  // namespace lanewise::sim
