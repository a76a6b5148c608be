// The Ising model on a periodic square lattice.
#pragma once

#include "sim/model.hpp"

namespace lanewise::sim {

class Ising : public Model {
 public:
  Ising(const Scene& scene, const Section& top, Executor& executor);

  std::unique_ptr<Engine> make_engine(gpu::Device* device) override;
  std::vector<Part> parts() override { return {{"spins", spins.values()}}; }
  void check_state(bool was_edited) override;
  Frame frame(std::size_t step) const override;
  Observables observe(std::size_t step, const Executor& executor) const override;

  /// That a spin points up after its update.
  double chance(int neighbors_up) const;

  Matrix<std::int8_t> spins;
  const Random random;

 private:
  double temperature_, coupling_, field_;
};

}  // namespace lanewise::sim
