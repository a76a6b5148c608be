#include "sim/gravity/gravity.hpp"

#include <fmt/core.h>

#include <numeric>

namespace lanewise::sim {
namespace {

/// From here on the tree is several times faster.
constexpr std::size_t most_for_direct = 10'000;

template <class T>
void refuse_shared_places(const Bodies& bodies) {
  std::vector<std::pair<std::array<T, 3>, std::size_t>> places;
  places.reserve(bodies.size());
  for (const Vec3& at : bodies.positions)
    places.push_back({{static_cast<T>(at[0]), static_cast<T>(at[1]), static_cast<T>(at[2])}, places.size()});
  std::ranges::sort(places);
  const auto twice = std::ranges::adjacent_find(places, [&](const auto& a, const auto& b) {
    return a.first == b.first && bodies.masses[a.second] + bodies.masses[b.second] > 0;
  });
  if (twice == places.end()) return;
  throw InputError(fmt::format("{}: this body overlaps that of {}; move one, or set a softening",
                               bodies.place(twice[1].second), bodies.place(twice->second)));
}

double extent_of(const std::vector<Vec3>& positions) {
  double extent = 0;
  for (const Vec3& position : positions) extent = std::max(extent, length(position - positions[0]));
  return extent;
}

}  // namespace

std::unique_ptr<Model> read_gravity(const Scene& scene, Executor& executor) {
  const Section top = scene.top({"dt", "g", "softening", "method", "theta", "precision", "particle"}),
                start = top.table("start");
  const bool is_wide = top.choice("precision", {"float64", "float32"}, "float64") == "float64";
  Bodies bodies = read_start(scene, {{"plummer", "ball"}, {"mass"}, {"mass"}}, executor);
  if (start.has("mass") || bodies.masses.empty()) {
    if (start.has("file") && !start.has("mass"))
      executor.note(fmt::format("{} has no masses, so each is 1.", scene.start_file()));
    bodies.masses.assign(bodies.size(),
                         start.number("mass", Section::positive,
                                      start.has("generator") ? 1.0 / static_cast<double>(bodies.size()) : 1));
  }
  if (start.choice("generator", {"plummer", "ball"}, "ball") == "plummer") {
    const double speed = std::sqrt(top.number("g", Section::positive, 1) * bodies.masses[0] *
                                   static_cast<double>(bodies.size()));
    for (Vec3& velocity : bodies.velocities) velocity = speed * velocity;
  }
  if (is_wide) return std::make_unique<Gravity<double>>(top, std::move(bodies), executor);
  return std::make_unique<Gravity<float>>(top, std::move(bodies), executor);
}

template <class T>
Gravity<T>::Gravity(const Section& top, Bodies bodies, Executor& executor)
    : motion(6, bodies.size()),
      shares(bodies.size()),
      potentials(bodies.size()),
      masses_(bodies.masses),
      whole_mass_(std::reduce(masses_.begin(), masses_.end())),
      species_(std::move(bodies.species)) {
  dt = top.number("dt", Section::positive);
  const double softening = top.number("softening", Section::not_negative, 0),
               theta = top.number("theta", Section::positive, 0.5);
  if (theta > 1) top.refuse("theta", fmt::format("must be at most 1, not {}", theta));
  const std::string_view method = top.choice("method", {"auto", "direct", "tree"}, "auto");
  uses_tree = method == "tree" || (method == "auto" && (count() > most_for_direct || top.has("theta")));
  if (uses_tree && method == "auto" && !top.has("theta"))
    executor.note("The forces come from a tree; method = \"direct\" makes them exact.");
  if (whole_mass_ == 0) top.refuse("start", "has no mass at all; give a body some");
  if (softening == 0) refuse_shared_places<T>(bodies);

  // A power of two rounds nothing. It keeps squares of lengths within float32, which the roots' estimates
  // use.
  const double extent = std::max(extent_of(bodies.positions), softening),
               scale = extent > 0 ? std::ldexp(1.0, -std::ilogb(extent)) : 1;
  const double pull = top.number("g", Section::positive, 1) * whole_mass_ * scale * scale;
  laws = {static_cast<T>(dt), static_cast<T>(scale), static_cast<T>(pull),
          static_cast<T>(std::max(std::pow(softening * scale, 2), least_square<T>)), static_cast<T>(theta)};
  if (!std::isnormal(laws.scale) || !std::isnormal(laws.pull))
    top.refuse("start", "has lengths or masses beyond the precision's range; take other units");
  for (std::size_t i = 0; i < count(); ++i) {
    shares[i] = static_cast<T>(masses_[i] / whole_mass_);
    for (std::size_t axis = 0; axis < 3; ++axis)
      motion[axis][i] = static_cast<T>(bodies.positions[i][axis]),
      motion[3 + axis][i] = static_cast<T>(bodies.velocity(i)[axis]);
  }
  // By custom, a pair counts as 20 operations.
  if (!uses_tree)
    work_a_step = {20 * std::pow(count(), 2), static_cast<double>(19 * sizeof(T) * count()), sizeof(T) == 8};
  seconds_a_step = 7e-10 * static_cast<double>(count()) *
                   static_cast<double>(uses_tree ? std::min<std::size_t>(count(), 3000) : count());
}

template <class T>
std::unique_ptr<Engine> Gravity<T>::make_engine(gpu::Device* device) {
  return device != nullptr ? device_engine(*this, *device) : cpu_engine(*this);
}

template <class T>
BlowUp Gravity<T>::overflow(std::size_t step) {
  return {step, "a body's position or speed is no longer finite; lower dt, or set a softening"};
}

template <class T>
Frame Gravity<T>::frame(std::size_t /*step*/) const {
  return {view_of_planes(motion, 0, count()),
          view_of_planes(motion, 3, count()),
          {{0, count()}},
          &species_,
          masses_};
}

template <class T>
Observables Gravity<T>::observe(std::size_t step, const Executor& /*executor*/) const {
  const Frame now = frame(step);
  double kinetic = 0, potential = 0;
  Vec3 center, momentum, turning;
  for (std::size_t i = 0; i < count(); ++i) {
    const Vec3 position = vector_at(now.positions, i), velocity = vector_at(now.velocities, i);
    kinetic += masses_[i] * dot(velocity, velocity) / 2, potential -= masses_[i] * potentials[i] / 2;
    center += masses_[i] / whole_mass_ * position, momentum += masses_[i] * velocity,
        turning += masses_[i] * cross(position, velocity);
  }
  potential *= static_cast<double>(laws.pull) / laws.scale;
  if (!std::isfinite(kinetic + length(center))) throw overflow(step);
  std::vector<std::pair<double, double>> shells;
  shells.reserve(count());
  for (std::size_t i = 0; i < count(); ++i)
    shells.emplace_back(length(vector_at(now.positions, i) - center), masses_[i]);
  std::ranges::sort(shells);
  double within = 0;
  const auto half = std::ranges::find_if(
      shells, [&](const auto& shell) { return (within += shell.second) >= whole_mass_ / 2; });
  return {{"energy", kinetic + potential},
          {"kinetic", kinetic},
          {"potential", potential},
          {"momentum", length(momentum)},
          {"angular_momentum", length(turning)},
          {"half_mass_radius", half->first}};
}

template <class T>
std::string Gravity<T>::judge(std::size_t step, const Observables& first, const Observables& now) const {
  const double size = value_of(first, "kinetic") - value_of(first, "potential"),
               drift = std::abs(value_of(now, "energy") - value_of(first, "energy"));
  const std::string advice = fmt::format("lower dt{}, or raise the softening", uses_tree ? " or theta" : "");
  if (drift > size) {
    throw BlowUp(
        step, fmt::format(
                  "the energy has gone from {:.6g} to {:.6g}, as when bodies pass too close for the step; {}",
                  value_of(first, "energy"), value_of(now, "energy"), advice));
  }
  return drift > 0.01 * size ? fmt::format("The energy drifted by {:.1f}% of its two parts' size; {}.",
                                           100 * drift / size, advice)
                             : "";
}

template class Gravity<float>;
template class Gravity<double>;

}  // namespace lanewise::sim
