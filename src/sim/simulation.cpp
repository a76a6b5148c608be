#include "sim/simulation.hpp"

#include <fmt/core.h>

namespace lanewise::sim {

void Outline::add_box(Vec3 low, Vec3 high) {
  for (std::size_t corner = 0; corner < 8; ++corner) {
    const Vec3 from((corner & 1 ? high : low)[0], (corner & 2 ? high : low)[1], (corner & 4 ? high : low)[2]);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if ((corner >> axis & 1) == 0)
        line_ends.insert(line_ends.end(), {from, from + along_axis(axis, high[axis] - low[axis])});
    }
  }
}

std::unique_ptr<Model> read_model(const Scene& scene, Executor& executor) {
  if (scene.model == "particles") return read_particles(scene, executor);
  if (scene.model == "gravity") return read_gravity(scene, executor);
  return scene.model == "md" ? read_md(scene, executor) : read_ising(scene, executor);
}

bool would_gain(const Model& model, std::size_t steps) {
  return model.seconds_a_step > 1e-3 && model.seconds_a_step * static_cast<double>(steps) > 10;
}

Simulation::Simulation(std::unique_ptr<Model> model, gpu::Device* device)
    : model_(std::move(model)), engine_(model_->make_engine(device)) {}

Engine& Simulation::loaded(Executor& executor) {
  if (failure_) std::rethrow_exception(failure_);
  if (!is_loaded_) executor.timed("start", [&] { engine_->load(step_, executor); });
  is_loaded_ = true;
  return *engine_;
}

Model& Simulation::current(Executor& executor) {
  if (!is_stored_) executor.timed("observe", [&] { loaded(executor).store(executor); });
  is_stored_ = true;
  return *model_;
}

void Simulation::prepare(Executor& executor) {
  if (!current(executor).frame(step_).is_state) loaded(executor);
}

void Simulation::advance_some(std::size_t count, Executor& executor) {
  using namespace std::chrono_literals;
  executor.check_cancelled();
  Engine& engine = loaded(executor);
  count = std::min(count, batch_);
  const auto start = std::chrono::steady_clock::now();
  try {
    executor.timed("step", [&] {
      engine.advance(step_, count, executor);
      const Work& each = model_->work_a_step;
      Trace::count({each.flops * static_cast<double>(count), each.bytes * static_cast<double>(count),
                    each.is_float64});
    });
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    failure_ = std::current_exception(), is_stored_ = false;
    throw;
  }
  step_ += count, is_stored_ = false;
  const auto elapsed = std::chrono::steady_clock::now() - start;
  if (elapsed < 50ms && count == batch_) batch_ *= 4;
  if (elapsed > 400ms) batch_ = ceil_div(count, 2);
}

Observables Simulation::observe(Executor& executor) {
  Engine& engine = loaded(executor);
  current(executor);
  Observables all = executor.timed("observe", [&] {
    engine.measure(executor);
    return model_->observe(step_, executor);
  });
  for (const auto& [name, value] : all) {
    if (!std::isfinite(value))
      throw BlowUp(step_, fmt::format("'{}' is {}; move overlapping particles apart, or take units in which "
                                      "the numbers are nearer to 1",
                                      name, value));
  }
  all.insert(all.begin(), {{"step", static_cast<double>(step_)}, {"time", time()}});
  return all;
}

void Simulation::go_on_from(std::size_t step, bool was_edited) {
  step_ = step, is_loaded_ = false, is_stored_ = true, failure_ = nullptr;
  model_->check_state(was_edited);
}

std::string describe(const BlowUp& failure) {
  return fmt::format("the run blew up at step {}: {}", failure.step, failure.what());
}

}  // namespace lanewise::sim
