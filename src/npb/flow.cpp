// BT, SP and LU: three implicit methods that drive one flow towards a known polynomial.
#include "npb/flow.hpp"

#include <fmt/core.h>

#include <cmath>

#include "npb/benchmark.hpp"
#include "npb/device.hpp"

namespace lanewise::npb {
namespace {

constexpr gpu::Program flow_kernels{
    "flow.cl",
#include "embedded/flow.cl.inc"
};

enum class Solver { blocks, waves, relaxation };
/// LU's factor for its change, 1 / (omega (2 - omega)).
constexpr double relaxed_share = 1 / (1.2 * 0.8);

struct FlowClass {
  std::size_t side, steps;
  double dt;
};

using Place = std::array<double, 3>;

/// For each unknown, a constant and then the factors of x, y and z, of their squares, and so on.
double exact_value(std::size_t unknown, const Place& place) {
  constexpr double terms[5][13] = {{2, 0, 0, 4, 5, 3, 0.5, 0.02, 0.01, 0.03, 0.5, 0.4, 0.3},
                                   {1, 0, 0, 0, 1, 2, 3, 0.01, 0.03, 0.02, 0.4, 0.3, 0.5},
                                   {2, 2, 0, 0, 0, 2, 3, 0.04, 0.03, 0.05, 0.3, 0.5, 0.4},
                                   {2, 2, 0, 0, 0, 2, 3, 0.03, 0.05, 0.04, 0.2, 0.1, 0.3},
                                   {5, 4, 3, 2, 0.1, 0.4, 0.3, 0.05, 0.04, 0.03, 0.1, 0.3, 0.2}};
  double sum = terms[unknown][0];
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double *own = terms[unknown] + 1 + axis, x = place[axis];
    sum += x * (own[0] + x * (own[3] + x * (own[6] + x * own[9])));
  }
  return sum;
}

/// Exact on the boundary, and within it a blend of the six faces.
double start_value(std::size_t unknown, const Place& place) {
  if (std::ranges::min(place) == 0 || std::ranges::max(place) == 1) return exact_value(unknown, place);
  double rest = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Place low = place, high = place;
    low[axis] = 0, high[axis] = 1;
    rest *= 1 - std::lerp(exact_value(unknown, low), exact_value(unknown, high), place[axis]);
  }
  return 1 - rest;
}

class CpuFlow : public Benchmark {
 public:
  CpuFlow(const Executor& executor, Solver solver, const FlowClass& sizes)
      : executor_(executor),
        solver_(solver),
        layout_(sizes.side),
        inner_(sizes.side - 2),
        dt_(sizes.dt),
        u_(5, layout_.field, 0),
        change_(u_),
        forcing_(u_) {
    // The forcing makes the polynomial the steady state.
    fill(exact_value);
    find_all_changes(1);
    std::swap(forcing_, change_);
  }

  void reset() override { fill(start_value); }

  void run(std::size_t steps) override {
    for (std::size_t step = 0; step < steps; ++step) {
      find_all_changes(dt_);
      if (solver_ == Solver::relaxation) {
        sweep(true), sweep(false);
        for_each_plane([&](std::size_t z) {
          for (std::size_t m = 0; m < 5; ++m)
            for (std::size_t at = layout_.at(0, 0, z); at < layout_.at(0, 0, z + 1); ++at)
              u_[m][at] += relaxed_share * change_[m][at];
        });
        continue;
      }
      for (std::size_t axis = 0; axis < 3; ++axis)
        for_each_plane(
            [&](std::size_t index) { solve_lines(fields(dt_), solver_ == Solver::blocks, axis, index); });
    }
    // LU's rules time the last residual too.
    if (solver_ == Solver::relaxation) find_all_changes(dt_);
  }

  std::vector<double> values() override {
    find_all_changes(1);
    std::vector<double> norms(10);
    for (std::size_t z = 0; z < layout_.side; ++z) {
      for_each_point(z, [&](std::size_t m, std::size_t at, const Place& place) {
        norms[m] += change_[m][at] * change_[m][at],
            norms[5 + m] += std::pow(u_[m][at] - exact_value(m, place), 2);
      });
    }
    for (double& norm : norms) norm = std::sqrt(norm / std::pow(inner_, 3));
    if (solver_ == Solver::relaxation) norms.push_back(surface_integral());
    return norms;
  }

 protected:
  const Executor& executor_;
  Solver solver_;
  FlowLayout layout_;
  std::size_t inner_;
  double dt_;
  Matrix<double> u_, change_, forcing_;

 private:
  FlowFields fields(double dt) { return {layout_, dt, u_[0], change_[0], forcing_[0]}; }

  void for_each_plane(const std::function<void(std::size_t)>& body) const {
    executor_.parallel_for(inner_, 1, [&](std::size_t index, std::size_t) { body(index + 1); });
  }

  template <class Visit>
  void for_each_point(std::size_t z, const Visit& visit) const {
    const auto share = [&](std::size_t index) {
      return static_cast<double>(index) / static_cast<double>(inner_ + 1);
    };
    for (std::size_t m = 0; m < 5; ++m) {
      for (std::size_t y = 0; y < layout_.side; ++y)
        for (std::size_t x = 0; x < layout_.side; ++x)
          visit(m, layout_.at(x, y, z), Place{share(x), share(y), share(z)});
    }
  }

  void fill(double (*value)(std::size_t, const Place&)) {
    executor_.parallel_for(layout_.side, 1, [&](std::size_t z, std::size_t) {
      for_each_point(z,
                     [&](std::size_t m, std::size_t at, const Place& place) { u_[m][at] = value(m, place); });
    });
  }

  void find_all_changes(double dt) {
    for_each_plane([&](std::size_t z) { find_changes(fields(dt), z); });
  }

  /// The pencils on one diagonal of y and z do not depend on each other.
  void sweep(bool is_lower) {
    const std::size_t pencils = ceil_div(inner_, pencil_side);
    for (std::size_t turn = 0; turn + 1 < 2 * pencils; ++turn) {
      const std::size_t diagonal = is_lower ? turn : 2 * pencils - 2 - turn,
                        first = std::max(diagonal + 1, pencils) - pencils;
      executor_.parallel_for(std::min(diagonal + 1, pencils) - first, 1, [&](std::size_t i, std::size_t) {
        relax_pencil(fields(dt_), is_lower, 1 + (first + i) * pencil_side,
                     1 + (diagonal - first - i) * pencil_side);
      });
    }
  }

  /// Of the pressure, by trapezoids over the faces of a box within the cube.
  double surface_integral() const {
    const std::array<std::size_t, 3> low{1, 1, 2}, high{inner_, inner_ - 1, inner_};
    double sum = 0;
    for (std::size_t z = low[2]; z <= high[2]; ++z) {
      for (std::size_t y = low[1]; y <= high[1]; ++y) {
        for (std::size_t x = low[0]; x <= high[0]; ++x) {
          const int faces = int{x == low[0] || x == high[0]} + int{y == low[1] || y == high[1]} +
                            int{z == low[2] || z == high[2]};
          const std::size_t at = layout_.at(x, y, z);
          const double kinetic =
              (std::pow(u_[1][at], 2) + std::pow(u_[2][at], 2) + std::pow(u_[3][at], 2)) / (2 * u_[0][at]);
          sum += std::ldexp(faces, 1 - faces) * 0.4 * (u_[4][at] - kinetic);
        }
      }
    }
    return sum / std::pow(inner_ + 1, 2);
  }
};

/// The CPU makes the start and the forcing, and takes the norms.
class DeviceFlow : public CpuFlow {
 public:
  DeviceFlow(const Executor& executor, Solver solver, const FlowClass& sizes)
      : CpuFlow(executor, solver, sizes),
        device_(*executor.device()),
        own_u_(device_, u_),
        own_change_(device_, change_),
        own_forcing_(device_, forcing_),
        room_(device_, inner_ * inner_ * layout_.side,
              solver == Solver::blocks  ? 25
              : solver == Solver::waves ? 6
                                        : 0) {}

  void reset() override { CpuFlow::reset(), own_u_.write(u_.values()); }

  void run(std::size_t steps) override {
    const auto find = [&] {
      launch("find_changes", inner_ * inner_ * inner_, own_u_, own_forcing_, own_change_);
    };
    for (std::size_t step = 0; step < steps; ++step) {
      find();
      for (std::size_t axis = 0; solver_ != Solver::relaxation && axis < 3; ++axis)
        launch(solver_ == Solver::blocks ? "solve_block_lines" : "solve_wave_lines", inner_ * inner_, axis,
               own_u_, own_change_, room_);
      if (solver_ == Solver::relaxation) {
        for (std::size_t level = 3; level <= 3 * inner_; ++level)
          launch("relax_level", inner_ * inner_, level, 1U, own_u_, own_change_);
        for (std::size_t level = 3 * inner_; level >= 3; --level)
          launch("relax_level", inner_ * inner_, level, 0U, own_u_, own_change_);
        scale_into(own_change_, relaxed_share, true, own_u_);
      }
      // So that Ctrl-C is heard.
      if (step % 8 == 7) device_.driver().finish(), executor_.check_cancelled();
    }
    if (solver_ == Solver::relaxation) find();
    device_.driver().finish();
  }

  std::vector<double> values() override { return own_u_.read_into(u_.values()), CpuFlow::values(); }

 private:
  template <class... Arguments>
  void launch(std::string_view kernel, std::size_t items, Arguments&&... arguments) {
    device_.launch(flow_kernels, kernel, gpu::items(items), layout_.side, layout_.row, layout_.plane,
                   layout_.field, dt_, layout_.origin, arguments...);
  }

  gpu::Device& device_;
  Doubles own_u_, own_change_, own_forcing_, room_;
};

/// `counts` are the factors of the side's cube, its square, itself and 1 in the operations of a step.
Problem flow_problem(Solver solver, const FlowClass& sizes, const std::array<double, 4>& counts) {
  const auto n = static_cast<double>(sizes.side);
  std::vector<std::string> names;
  for (const char* kind : {"residual", "error"})
    for (int m = 1; m <= 5; ++m) names.push_back(fmt::format("{}_{}", kind, m));
  if (solver == Solver::relaxation) names.emplace_back("surface_integral");
  return {fmt::format("{0} x {0} x {0}", sizes.side),
          sizes.steps,
          static_cast<double>(sizes.steps) * (((counts[0] * n + counts[1]) * n + counts[2]) * n + counts[3]),
          (solver == Solver::blocks ? 330 : 180) * n * n * n,
          names,
          1e-8,
          maker<CpuFlow, DeviceFlow>(solver, sizes)};
}

using FlowClasses = std::array<FlowClass, 5>;

}  // namespace

Problem bt_problem(std::size_t size) {
  constexpr FlowClasses classes{
      {{12, 60, 0.01}, {24, 200, 0.0008}, {64, 200, 0.0008}, {102, 200, 0.0003}, {162, 200, 0.0001}}};
  return flow_problem(Solver::blocks, classes.at(size), {3478.8, -17655.7, 28023.7, 0});
}

Problem sp_problem(std::size_t size) {
  constexpr FlowClasses classes{
      {{12, 100, 0.015}, {36, 400, 0.0015}, {64, 400, 0.0015}, {102, 400, 0.001}, {162, 400, 0.00067}}};
  return flow_problem(Solver::waves, classes.at(size), {881.174, -4683.91, 11484.5, -19272.4});
}

Problem lu_problem(std::size_t size) {
  constexpr FlowClasses classes{
      {{12, 50, 0.5}, {33, 300, 0.0015}, {64, 250, 2}, {102, 250, 2}, {162, 250, 2}}};
  return flow_problem(Solver::relaxation, classes.at(size), {1984.77, -10923.3, 27770.9, -144010});
}

}  // namespace lanewise::npb
