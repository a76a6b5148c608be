// What the driver needs of a model. The model holds the state on the host; an engine steps a form of its own.
#pragma once

#include <memory>
#include <span>

#include "base/buffer.hpp"
#include "sim/scene.hpp"

namespace lanewise::sim {

/// Its text is the cause and the advice.
class BlowUp : public InputError {
 public:
  BlowUp(std::size_t at_step, const std::string& cause) : InputError(cause), step(at_step) {}
  std::size_t step;
};

/// An array of the state, as a checkpoint stores it.
struct Part {
  template <class T>
  Part(std::string_view own_name, std::span<T> values)
      : name(own_name),
        type(std::is_same_v<T, float>    ? "F32"
             : std::is_same_v<T, double> ? "F64"
             : sizeof(T) == 1            ? "I8"
                                         : "U32"),
        count(values.size()),
        bytes(reinterpret_cast<char*>(values.data()), values.size_bytes()) {}

  std::string_view name, type;
  std::size_t count;
  std::span<char> bytes;
};

/// Names of particles.
struct Species {
  std::vector<std::string> names;
  /// Rows beyond its end have the first name.
  std::vector<std::uint32_t> codes = {};

  const std::string& of(std::size_t row) const { return names[row < codes.size() ? codes[row] : 0]; }
};

/// Views of the state, which keep their addresses for the model's life.
struct Frame {
  struct Run {
    std::size_t row, count;
    std::uint64_t id = 0, id_step = 1;
  };

  /// Rows x 3, in float32 or float64.
  MatrixView positions, velocities;
  /// The rows that hold a particle.
  std::vector<Run> alive;
  const Species* species = nullptr;
  std::span<const double> masses = {};
  std::optional<Vec3> box = {};
  /// Only of the Ising model, which has none of the above: +1 and -1, in int8.
  MatrixView spins = {};
  /// Otherwise the views are derived from the state, and writing to them changes nothing.
  bool is_state = true;

  std::size_t count() const {
    std::size_t sum = spins.rows * spins.columns;
    for (const Run& run : alive) sum += run.count;
    return sum;
  }
};

inline Vec3 vector_at(const MatrixView& view, std::size_t row) {
  const auto read = [&](const auto* values) {
    const auto* first = values + row * view.row_stride;
    return Vec3(first[0], first[view.column_stride], first[2 * view.column_stride]);
  };
  const auto* narrow = std::get_if<const float*>(&view.data);
  return narrow != nullptr ? read(*narrow) : read(std::get<const double*>(view.data));
}

/// Three planes from the `first`, as rows x 3.
template <class T>
MatrixView view_of_planes(const Matrix<T>& planes, std::size_t first, std::size_t rows) {
  return {planes[first], rows, 3, 1, planes.columns()};
}

/// "energy" comes first.
using Observables = std::vector<std::pair<std::string_view, double>>;

inline double value_of(const Observables& all, std::string_view name) {
  return std::ranges::find(all, name, &Observables::value_type::first)->second;
}

/// Any cut of a run into calls of `advance`, or by `store` and `load`, gives the same bytes.
class Engine {
 public:
  virtual ~Engine() = default;

  /// From the model's state.
  virtual void load(std::size_t step, const Executor& executor) = 0;
  /// If it throws `Cancelled`, it has done nothing. It waits for a device.
  virtual void advance(std::size_t step, std::size_t count, const Executor& executor) = 0;
  virtual void store(const Executor& executor) = 0;
  /// Gives the model what it needs to observe, beyond the state.
  virtual void measure(const Executor& /*executor*/) {}
};

/// Lines that a page draws around the particles, and how it first looks at them.
struct Outline {
  std::vector<Vec3> line_ends;
  std::size_t up_axis = 2;

  void add_box(Vec3 low, Vec3 high);
};

/// A sum of g(r) over frames.
struct Rdf {
  double range;
  std::size_t bins, first_step;
};

class Model {
 public:
  virtual ~Model() = default;

  /// On the CPU if the device is null.
  virtual std::unique_ptr<Engine> make_engine(gpu::Device* device) = 0;
  /// All that changes in a run.
  virtual std::vector<Part> parts() = 0;
  /// After the frame's views were written to, or a checkpoint was read. Refuses a state that cannot be.
  virtual void check_state(bool /*was_edited*/) {}
  virtual Frame frame(std::size_t step) const = 0;
  virtual Observables observe(std::size_t step, const Executor& executor) const = 0;
  /// Throws a `BlowUp` or returns a doubt, which may be empty, about how the run has gone.
  virtual std::string judge(std::size_t /*step*/, const Observables& /*first*/,
                            const Observables& /*now*/) const {
    return "";
  }
  virtual Outline outline() const { return {}; }
  /// Empty unless `rdf` is set.
  virtual std::vector<double> measure_rdf(const Executor& /*executor*/) const { return {}; }

  double dt = 1;
  /// Roughly, on one core.
  double seconds_a_step = 0;
  /// Empty where it is not known.
  Work work_a_step;
  std::optional<Rdf> rdf;
};

std::unique_ptr<Model> read_particles(const Scene& scene, Executor& executor);
std::unique_ptr<Model> read_gravity(const Scene& scene, Executor& executor);
std::unique_ptr<Model> read_md(const Scene& scene, Executor& executor);
std::unique_ptr<Model> read_ising(const Scene& scene, Executor& executor);

}  // namespace lanewise::sim
