// Particles in fields. They are independent, so an engine takes each through many steps at once.
#pragma once

#include "sim/particles/shapes.hpp"

namespace lanewise::sim {

class Particles : public Model {
 public:
  /// The start, or an emitter.
  struct Group {
    Swarm swarm;
    /// The frames that its particles move in, and that it stands in.
    std::size_t home, source;
    double rate = 0, lifetime = 0;

    /// Particle k is born at the time (k + 1/2) / rate.
    std::uint64_t born_by(double time) const {
      return static_cast<std::uint64_t>(std::max(time * rate + 0.5, 0.0));
    }
  };

  /// What a swarm does in some steps.
  struct Plan {
    static constexpr std::size_t most_steps = 256;

    Swarm swarm;
    /// At their end.
    Pose view;
    std::array<Tick, most_steps> ticks;
  };

  Particles(const Scene& scene, const Section& top, Executor& executor);

  std::unique_ptr<Engine> make_engine(gpu::Device* device) override;
  std::vector<Part> parts() override { return {{"motion", motion.values()}}; }
  Frame frame(std::size_t step) const override;
  Observables observe(std::size_t step, const Executor& executor) const override;
  std::string judge(std::size_t step, const Observables& first, const Observables& now) const override;
  Outline outline() const override;

  /// `count` is at most `Plan::most_steps`.
  void plan(const Group& group, std::size_t step, std::size_t count, Plan& made) const;
  /// Fills `seen` without a step.
  void look(std::size_t step, const Executor& executor);
  static BlowUp loss(std::size_t step);

  const Frames frames;
  const Shapes shapes;
  std::vector<Group> groups;
  /// Six planes with a column for each slot: in the particles' own frames, and as the camera sees them. The
  /// second is empty where the two are the same.
  Matrix<float> motion, seen;
  /// Charge over mass; empty if no field acts on a charge.
  Buffer<float> ratios;

 private:
  Group& add_group(std::size_t slots, std::size_t home, std::size_t source);
  void add_emitter(const Section& entry, const Random& random);
  double time_at(std::size_t step) const { return static_cast<double>(step) * dt; }

  std::size_t camera_;
  Vec3 gravity_, electric_, magnetic_;
  double drag_ = 0;
  Buffer<float> masses_;
  Species species_;
};

std::unique_ptr<Engine> cpu_engine(Particles& model);
std::unique_ptr<Engine> device_engine(Particles& model, gpu::Device& device);

}  // namespace lanewise::sim
