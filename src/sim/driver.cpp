#include "sim/driver.hpp"

#include <fmt/core.h>

#include "gpu/choose.hpp"
#include "sim/checkpoint.hpp"
#include "sim/outputs.hpp"
#include "sim/xyz_writer.hpp"

namespace lanewise::sim {
namespace {

class Driver {
 public:
  Driver(const Scene& scene, std::unique_ptr<Model> model, const SimOptions& options, Executor& executor)
      : scene_(scene),
        options_(options),
        executor_(executor),
        schedule_(scene),
        simulation_(std::move(model), executor.device()),
        outputs_(scene, simulation_.model(), options) {
    record_.kept = outputs_.needs();
    if (!options.rdf.empty() && simulation_.model().rdf->first_step > schedule_.steps)
      Section(scene.root, scene.name).table("rdf").refuse("from_step", "lies after the last step; lower it");
    if (!options.checkpoint.empty()) {
      checkpoint_ = checkpoint_at(options.checkpoint, scene.fingerprint(), options.checkpoint_seconds);
      checkpoint_.open(executor);
    }
    if (checkpoint_.has_state()) resume();
    outputs_.open_trajectory(record_, executor);
  }

  SimResult run() {
    std::string failure;
    try {
      step_to_the_end();
      // A last frame between the others stays out of the checkpoint, so that the run can be extended.
      if (!has_this_frame()) record_frame();
    } catch (const BlowUp& error) {
      if (record_.frames() == 0)
        throw InputError(fmt::format("{}: the run cannot start: {}", scene_.name, error.what()));
      failure = describe(error);
    }
    SimResult result{scene_.model, schedule_.steps, particles_, {}, {}};
    for (std::size_t c = 0; c < record_.columns; ++c) {
      result.observables.push_back({std::string(first_[c].first), {}});
      for (std::size_t frame = 0; frame < record_.frames(); ++frame)
        result.observables[c].values.push_back(record_.rows[frame * record_.columns + c]);
    }
    executor_.timed("write", [&] { outputs_.finish(record_, result, failure, executor_); });
    if (!failure.empty()) {
      throw InputError(
          fmt::format("{}: {}{}", scene_.name, failure,
                      options_.outputs.empty()
                          ? ""
                          : fmt::format(". The outputs have the {} frame(s) before that", record_.frames())));
    }
    if (!doubt_.empty()) executor_.note(doubt_);
    return result;
  }

 private:
  void resume() {
    const std::string& path = options_.checkpoint;
    record_ =
        executor_.timed("checkpoint", [&] { return load_checkpoint(checkpoint_, simulation_, executor_); });
    if (simulation_.step() > schedule_.steps)
      throw InputError(fmt::format(
          "{}: the checkpoint is at step {}, after the scene's last; raise steps, or remove the file", path,
          simulation_.step()));
    if (record_.frames() == 0) {
      record_ = {.kept = outputs_.needs()};
    } else if ((outputs_.needs() & ~record_.kept) != 0) {
      throw InputError(
          fmt::format("{}: the checkpoint's run kept nothing for some of these outputs; ask for the same "
                      "ones, or remove the file",
                      path));
    } else {
      first_ = simulation_.observe(executor_);
      if (first_.size() != record_.columns)
        throw InputError(fmt::format("{}: the checkpoint is damaged; remove it to start anew", path));
      for (std::size_t c = 0; c < first_.size(); ++c) first_[c].second = record_.rows[c];
      particles_ = simulation_.model().frame(simulation_.step()).count();
    }
    executor_.note(fmt::format("Went on from step {} of {}.", simulation_.step(), path));
  }

  void step_to_the_end() {
    try {
      for (;;) {
        const std::size_t step = simulation_.step();
        if ((step % schedule_.every == 0 || record_.frames() == 0) && !has_this_frame()) record_frame();
        if (step == schedule_.steps) break;
        if (checkpoint_.is_due()) save(executor_);
        executor_.progress("steps", static_cast<double>(step) / static_cast<double>(schedule_.steps));
        simulation_.advance_some(std::min(schedule_.steps - step, schedule_.every - step % schedule_.every),
                                 executor_);
      }
    } catch (const Cancelled&) {
      Executor unhurried({"cpu", executor_.threads(), {}});
      save(unhurried);
      throw;
    }
    save(executor_);
  }

  bool has_this_frame() const {
    return record_.frames() > 0 &&
           record_.rows[record_.rows.size() - record_.columns] == static_cast<double>(simulation_.step());
  }

  /// All that can be cancelled comes before the record changes.
  void record_frame() {
    const std::size_t step = simulation_.step();
    const Model& model = simulation_.model();
    const Observables now = simulation_.observe(executor_);
    if (record_.frames() == 0) first_ = now;
    doubt_ = model.judge(step, first_, now);
    const bool counts_pairs = (record_.kept & Record::rdf) != 0 && step >= model.rdf->first_step;
    const auto pairs = counts_pairs ? executor_.timed("observe", [&] { return model.measure_rdf(executor_); })
                                    : std::vector<double>();
    const Frame frame = model.frame(step);
    executor_.timed("write", [&] {
      std::uint64_t bytes = record_.trajectory_bytes, crc = record_.trajectory_crc;
      if ((record_.kept & Record::trajectory) != 0) {
        write_xyz(frame, step, simulation_.time(), executor_, [&](std::string_view text) {
          outputs_.write_trajectory(text);
          if (!options_.checkpoint.empty()) bytes += text.size(), crc = extend_crc(crc, text);
        });
      }
      record_.trajectory_bytes = bytes, record_.trajectory_crc = crc;
      if ((record_.kept & Record::page) != 0) record_.film.offer(frame, record_.frames());
    });
    record_.rdf_sums.resize(std::max(record_.rdf_sums.size(), pairs.size()));
    std::ranges::transform(pairs, record_.rdf_sums, record_.rdf_sums.begin(), std::plus());
    record_.rdf_frames += counts_pairs ? 1 : 0;
    for (const auto& [name, value] : now) record_.rows.push_back(value);
    record_.columns = now.size(), particles_ = frame.count();
  }

  void save(Executor& executor) {
    if (options_.checkpoint.empty()) return;
    outputs_.sync();
    save_checkpoint(checkpoint_, simulation_, record_, executor);
  }

  const Scene& scene_;
  const SimOptions& options_;
  Executor& executor_;
  Schedule schedule_;
  Simulation simulation_;
  Outputs outputs_;
  Checkpoint checkpoint_;
  Record record_;
  Observables first_;
  std::string doubt_;
  std::size_t particles_ = 0;
};

}  // namespace

SimResult run_scene(const Scene& scene, const SimOptions& options, const Context& context) {
  Executor reader(context);
  const auto read = [&] { return reader.timed("read", [&] { return read_model(scene, reader); }); };
  std::unique_ptr<Model> model = read();
  SimResult result;
  gpu::run_on_device(context, would_gain(*model, Schedule(scene).steps), [&](Executor& executor) {
    // A second try, after a device proved too small, starts afresh.
    if (!model) model = read();
    result = Driver(scene, std::exchange(model, nullptr), options, executor).run();
    result.report = executor.report();
  });
  const Report& before = reader.report();
  result.report.stages.insert(result.report.stages.begin(), before.stages.begin(), before.stages.end());
  result.report.notes.insert(result.report.notes.begin(), before.notes.begin(), before.notes.end());
  return result;
}

}  // namespace lanewise::sim

namespace lanewise {

SimResult simulate(const std::string& scene_path, const SimOptions& options, const Context& context) {
  const sim::Scene scene =
      sim::Scene::from_file(scene_path, options.settings, options.seed, Executor(context));
  return sim::run_scene(scene, options, context);
}

}  // namespace lanewise
