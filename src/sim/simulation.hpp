// A model under way, on the CPU or a device.
#pragma once

#include "sim/model.hpp"

namespace lanewise::sim {

std::unique_ptr<Model> read_model(const Scene& scene, Executor& executor);

/// Whether a GPU would repay its start and its launches.
bool would_gain(const Model& model, std::size_t steps);

class Simulation {
 public:
  /// The device may be null, and must outlive this.
  Simulation(std::unique_ptr<Model> model, gpu::Device* device);

  std::size_t step() const { return step_; }
  double time() const { return static_cast<double>(step_) * model_->dt; }
  /// Its state may lag behind; `current` has it up to date.
  const Model& model() const { return *model_; }
  Model& current(Executor& executor);

  /// As `current`, and views that are derived from the state are up to date too.
  void prepare(Executor& executor);

  /// At least one step and at most `count`: as many as take a moment. If it is cancelled, it has made none.
  void advance_some(std::size_t count, Executor& executor);
  /// With "step" and "time" in front. Throws a `BlowUp` instead of a value that is not finite.
  Observables observe(Executor& executor);

  /// Its state is to be replaced whole, or edited after `current`. `go_on_from` must follow.
  Model& state_to_replace() { return *model_; }
  void go_on_from(std::size_t step, bool was_edited);

 private:
  Engine& loaded(Executor& executor);

  std::unique_ptr<Model> model_;
  std::unique_ptr<Engine> engine_;
  std::size_t step_ = 0, batch_ = 1;
  bool is_loaded_ = false, is_stored_ = true;
  /// The engine's state is of no use then.
  std::exception_ptr failure_;
};

/// "the run blew up at step ...".
std::string describe(const BlowUp& failure);

}  // namespace lanewise::sim
