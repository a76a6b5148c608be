// Lennard-Jones atoms in a periodic box, stepped by velocity Verlet, with Langevin's thermostat if asked
// (BAOAB).
#pragma once

#include "sim/bodies.hpp"
#include "sim/md/atoms.hpp"

namespace lanewise::sim {

class Md : public Model {
 public:
  Md(const Scene& scene, const Section& top, Executor& executor);

  std::unique_ptr<Engine> make_engine(gpu::Device* device) override;
  std::vector<Part> parts() override {
    return {{"motion", motion_.values()}, {"anchors", as_words(std::span(anchors))}};
  }
  void check_state(bool was_edited) override;
  Frame frame(std::size_t step) const override;
  Observables observe(std::size_t step, const Executor& executor) const override;
  std::string judge(std::size_t step, const Observables& first, const Observables& now) const override;
  std::vector<double> measure_rdf(const Executor& executor) const override;
  Outline outline() const override;

  std::size_t count() const { return motion_.columns(); }
  /// An atom as the engines have it. Nothing is lost on the way here and back.
  uint4 place(uint atom) const;
  float4 velocity(uint atom) const;
  void take(std::span<const uint4> places, std::span<const float4> velocities);
  static BlowUp too_fast(std::size_t step);

  Rules rules{};
  const Random random;
  /// Where the atoms were when their lists were made, in the engine's order. So `load` makes the same lists.
  Buffer<uint4> anchors;

 private:
  void read_forces(const Section& top);
  void read_thermostat(const Section& thermostat);
  void heat(double temperature, const Random& draws);
  void refuse_overlaps(const Bodies& bodies, const Executor& executor) const;
  /// With cells for a distance in sigmas.
  Rules rules_to_reach(double reach) const;
  Cells sorted_for(const Rules& wanted) const;
  /// Between two places, in sigmas and float64.
  double squared_distance(uint4 a, uint4 b) const;
  /// visit(sums, squared distance) for each pair within `range` sigmas; returns the total of the sums.
  template <class Visit>
  std::vector<double> over_pairs(double range, std::size_t sums, const Executor& executor,
                                 const Visit& visit) const;

  /// Six planes with a column for each atom, in the scene's units.
  Matrix<double> motion_;
  Vec3 box_;
  double sigma_, epsilon_, mass_ = 1, speed_unit_ = 1, cutoff_ = 0, shift_ = 0;
  Species species_;
};

std::unique_ptr<Engine> cpu_engine(Md& model);
std::unique_ptr<Engine> device_engine(Md& model, gpu::Device& device);

}  // namespace lanewise::sim
