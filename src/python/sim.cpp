#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "gpu/choose.hpp"
#include "gpu/device.hpp"
#include "python/arrays.hpp"
#include "python/parts.hpp"
#include "sim/checkpoint.hpp"
#include "sim/driver.hpp"

namespace lanewise::python {
namespace {

/// Without a path, it is the text.
sim::Scene make_scene(const std::optional<nb::bytes>& path, const std::string& text,
                      const std::vector<std::string>& settings, std::uint64_t seed) {
  if (path) return sim::Scene::from_file(text_of(*path), settings, seed, Executor());
  return {{"the scene", text, nullptr}, "", settings, seed};
}

nb::dict run_sim(const sim::Scene& scene, const std::vector<nb::bytes>& outputs, const nb::bytes& rdf,
                 const nb::bytes& checkpoint, double checkpoint_seconds, const Context& context) {
  SimOptions options{
      .rdf = text_of(rdf), .checkpoint = text_of(checkpoint), .checkpoint_seconds = checkpoint_seconds};
  std::ranges::transform(outputs, std::back_inserter(options.outputs), text_of);
  SimResult result = call(context, [&](const Context& c) { return sim::run_scene(scene, options, c); });
  nb::dict found = to_dict(result.report), observables;
  for (Observable& own : result.observables) observables[own.name.c_str()] = to_array(std::move(own.values));
  found["observables"] = observables;
  found["model"] = result.model, found["steps"] = result.steps, found["particles"] = result.particles;
  return found;
}

/// A simulation whose state Python may see and change between calls. Its caller keeps those from overlapping.
class LiveSimulation {
 public:
  LiveSimulation(const sim::Scene& scene, Context context) : context_(std::move(context)) {
    run_job(context_, [&](const Context& c) {
      Executor executor(c);
      std::unique_ptr<sim::Model> model = sim::read_model(scene, executor);
      if (c.device != "auto" || sim::would_gain(*model, 1000)) {
        if (auto found = gpu::choose_device(c.device))
          device_ = std::make_unique<gpu::Device>(std::move(*found));
      }
      simulation_.emplace(std::move(model), device_.get());
      fingerprint_ = scene.fingerprint(), notes = executor.report().notes;
    });
  }

  std::string device() const { return device_ ? device_->info().id : "cpu"; }
  std::pair<std::size_t, double> clock() const { return {simulation_->step(), simulation_->time()}; }

  void step(std::size_t count) {
    const std::size_t end = simulation_->step() + count;
    work(simulation_->model().seconds_a_step * static_cast<double>(count) + 1e-7 * static_cast<double>(count),
         [&](Executor& executor) {
           while (simulation_->step() < end) simulation_->advance_some(end - simulation_->step(), executor);
         });
  }

  nb::dict observe() {
    sim::Observables all;
    work(10 * simulation_->model().seconds_a_step,
         [&](Executor& executor) { all = simulation_->observe(executor); });
    nb::dict found;
    for (const auto& [name, value] : all) found[to_str(name)] = value;
    return found;
  }

  std::pair<double, std::vector<double>> rdf() {
    if (!simulation_->model().rdf) throw InputError("g(r) needs the model \"md\"");
    std::vector<double> bins;
    work(1, [&](Executor& executor) { bins = simulation_->current(executor).measure_rdf(executor); });
    return {simulation_->model().rdf->range, bins};
  }

  void save(const nb::bytes& path) {
    work(1, [&, own = text_of(path)](Executor& executor) {
      Checkpoint checkpoint = sim::checkpoint_at(own, fingerprint_, 0);
      sim::save_checkpoint(checkpoint, *simulation_, {}, executor);
    });
  }

  void restore(const nb::bytes& path) {
    work(
        1,
        [&, own = text_of(path)](Executor& executor) {
          Checkpoint checkpoint = sim::checkpoint_at(own, fingerprint_, 0);
          checkpoint.load(executor);
          sim::load_checkpoint(checkpoint, *simulation_, executor);
        },
        false);
  }

  /// From here on, each call ends with the state up to date, and starts by looking for changes to it.
  nb::dict views() {
    if (!is_watched_) {
      work(1, [&](Executor& executor) { simulation_->prepare(executor); });
      is_watched_ = true;
      refresh();
    }
    const sim::Frame frame = simulation_->model().frame(simulation_->step());
    nb::dict found;
    for (const auto& [name, view] : {std::pair("positions", frame.positions),
                                     {"velocities", frame.velocities},
                                     {"spins", frame.spins}}) {
      const auto wrap = [&, &own = view]<class T>(const T* values) {
        const auto strides = {static_cast<std::int64_t>(own.row_stride),
                              static_cast<std::int64_t>(own.column_stride)};
        return nb::cast(nb::ndarray<nb::numpy, T>(const_cast<T*>(values), {own.rows, own.columns},
                                                  nb::find(this), strides),
                        nb::rv_policy::reference);
      };
      if (view.rows > 0) found[name] = std::visit(wrap, view.data);
    }
    found["is_state"] = frame.is_state;
    return found;
  }

  std::vector<std::pair<std::size_t, std::size_t>> alive() const {
    std::vector<std::pair<std::size_t, std::size_t>> runs;
    for (const auto& run : simulation_->model().frame(simulation_->step()).alive)
      runs.emplace_back(run.row, run.count);
    return runs;
  }

  std::vector<double> masses() const {
    const std::span<const double> all = simulation_->model().frame(0).masses;
    return {all.begin(), all.end()};
  }

  std::vector<double> box() const {
    const auto sides = simulation_->model().frame(0).box;
    return sides ? std::vector(sides->begin(), sides->end()) : std::vector<double>();
  }

  std::vector<std::string> notes;

 private:
  std::size_t state_hash() {
    std::size_t hash = 0;
    for (const sim::Part& part : simulation_->state_to_replace().parts())
      hash = mix_bits(hash ^ std::hash<std::string_view>()({part.bytes.data(), part.bytes.size()}));
    return hash;
  }

  void refresh() {
    Executor executor(context_);
    simulation_->prepare(executor);
    hash_ = state_hash();
  }

  void work(double seconds, const std::function<void(Executor&)>& job, bool keeps_edits = true) {
    const auto whole = [&](const Context& context) {
      Executor executor(context);
      if (is_watched_ && keeps_edits && state_hash() != hash_)
        simulation_->go_on_from(simulation_->step(), true);
      try {
        job(executor);
      } catch (const sim::BlowUp& failure) {
        hash_ = state_hash();
        throw InputError(sim::describe(failure));
      } catch (const Cancelled&) {
        if (is_watched_) refresh();
        throw;
      }
      if (is_watched_) refresh();
    };
    seconds > 0.02 || device_ ? run_job(context_, whole) : run_here([&] { whole(context_); });
  }

  Context context_;
  std::unique_ptr<gpu::Device> device_;
  std::optional<sim::Simulation> simulation_;
  Fingerprint fingerprint_;
  bool is_watched_ = false;
  std::size_t hash_ = 0;
};

}  // namespace

void bind_sim(nb::module_& module) {
  const nb::class_<sim::Scene> scene(module, "Scene");
  module.def("make_scene", make_scene, "path"_a.none(), "text"_a, "settings"_a, "seed"_a);
  module.def("run_sim", run_sim, "scene"_a, "outputs"_a, "rdf"_a, "checkpoint"_a, "checkpoint_seconds"_a,
             "context"_a);
  nb::class_<LiveSimulation>(module, "LiveSimulation")
      .def(nb::init<const sim::Scene&, Context>(), "scene"_a, "context"_a)
      .def("notes", [](const LiveSimulation& self) { return self.notes; })
      .def("device", &LiveSimulation::device)
      .def("clock", &LiveSimulation::clock)
      .def("step", &LiveSimulation::step, "count"_a)
      .def("observe", &LiveSimulation::observe)
      .def("rdf", &LiveSimulation::rdf)
      .def("save", &LiveSimulation::save, "path"_a)
      .def("restore", &LiveSimulation::restore, "path"_a)
      .def("views", &LiveSimulation::views)
      .def("masses", &LiveSimulation::masses)
      .def("box", &LiveSimulation::box)
      .def("alive", &LiveSimulation::alive);
}

}  // namespace lanewise::python
