#include "sim/md/md.hpp"

#include <fmt/core.h>

namespace lanewise::sim {
namespace {

/// In sigmas: how much further than the cut-off the lists reach, and the most that an atom may move in a
/// step.
constexpr double skin = 0.45, longest_path = 0.4;
/// In sigmas. A place then has a grain of 2e-6.
constexpr double longest_side = 10'000, longest_range = 20;

}  // namespace

std::unique_ptr<Model> read_md(const Scene& scene, Executor& executor) {
  return std::make_unique<Md>(scene,
                              scene.top({"dt", "box", "cutoff", "shift", "sigma", "epsilon", "mass",
                                         "thermostat", "rdf", "particle"}),
                              executor);
}

Md::Md(const Scene& scene, const Section& top, Executor& executor)
    : random(Random(scene.seed).stream(1)),
      sigma_(top.number("sigma", Section::positive, 1)),
      epsilon_(top.number("epsilon", Section::positive, 1)) {
  dt = top.number("dt", Section::positive);
  const Section start = top.table("start");
  Bodies bodies = read_start(scene, {{"fcc"}, {"temperature"}, {}, "Ar"}, executor);
  mass_ = top.number("mass", Section::positive,
                     bodies.masses.empty() || bodies.masses[0] == 0 ? 1 : bodies.masses[0]);
  speed_unit_ = std::sqrt(epsilon_ / mass_);
  if (bodies.size() < 2) top.refuse("start", "has one atom; it needs two or more");
  if (!bodies.box && !top.has("box"))
    top.refuse("box", "is missing, and the start has no upright one; add its three sides");
  if (start.has("generator") && top.has("box"))
    top.refuse("box", "follows from the lattice's cells and density; leave it out");
  box_ = top.has("box") ? top.sizes("box", 3, false) : *bodies.box;
  if (std::ranges::min(box_) < sigma_ || std::ranges::max(box_) > longest_side * sigma_)
    top.refuse(top.has("box") ? "box" : "start",
               fmt::format("gives sides from {:g} to {:g}; they must be from 1 to {} times sigma",
                           std::ranges::min(box_), std::ranges::max(box_), longest_side));
  if (bodies.species.names.size() > 1 ||
      std::ranges::any_of(bodies.masses, [&](double own) { return own != mass_; }))
    executor.note(fmt::format("All atoms get one sigma, epsilon and mass ({}), whatever {} says of them.",
                              mass_, scene.start_file()));

  if (bodies.box && (bodies.is_open || length(*bodies.box - box_) > 1e-6 * length(box_)))
    executor.note(fmt::format("The box is periodic and {:g} x {:g} x {:g}, unlike that of {}.", box_[0],
                              box_[1], box_[2], scene.start_file()));

  motion_ = {6, bodies.size()};
  for (std::size_t i = 0; i < count(); ++i)
    for (std::size_t axis = 0; axis < 3; ++axis)
      motion_[axis][i] = bodies.positions[i][axis], motion_[3 + axis][i] = bodies.velocity(i)[axis];
  read_forces(top);
  if (top.has("thermostat")) read_thermostat(top.table("thermostat").allow({"temperature", "damping"}));
  if (start.has("temperature"))
    heat(start.number("temperature", Section::not_negative), Random(scene.seed).stream(2));
  Md::check_state(true);
  refuse_overlaps(bodies, executor);
  species_ = std::move(bodies.species);
  const double pairs = std::pow(count(), 2) * 4 * std::numbers::pi / 3 * std::pow(cutoff_ * sigma_, 3) /
                       (box_[0] * box_[1] * box_[2]);
  work_a_step = {20 * pairs, 4 * pairs + 96 * static_cast<double>(count())};
  seconds_a_step = 1e-7 * static_cast<double>(count());
}

void Md::read_forces(const Section& top) {
  const auto range_of = [&](const Section& section, std::string_view key, double fallback) {
    const double range = section.number(key, Section::positive, fallback), half = std::ranges::min(box_) / 2;
    if (range > half)
      section.refuse(
          key,
          fmt::format("is {:g}, above half the box's shortest side, {:g}; lower it, or take a larger box",
                      range, half));
    if (range > longest_range * sigma_)
      section.refuse(key, fmt::format("is {:g}, and the limit is {} times sigma", range, longest_range));
    return range;
  };
  cutoff_ = range_of(top, "cutoff", 2.5 * sigma_) / sigma_;
  if (top.truth("shift", false)) shift_ = 4 * (std::pow(cutoff_, -12) - std::pow(cutoff_, -6));
  const Section pairs = top.table("rdf").allow({"range", "bins", "from_step"});
  rdf = {range_of(pairs, "range", std::min(std::ranges::min(box_) / 2, 5 * sigma_)),
         pairs.whole("bins", 1, 10'000, 200), pairs.whole("from_step", 0, 1'000'000'000'000, 0)};
  rules = rules_to_reach(cutoff_ + skin);
  rules.dt = static_cast<float>(dt * speed_unit_ / sigma_),
  rules.cutoff_squared = static_cast<float>(cutoff_ * cutoff_);
  rules.leeway_squared = static_cast<float>(skin * skin / 4),
  rules.fastest_squared = static_cast<float>(longest_path * longest_path), rules.keep = 1;
}

void Md::read_thermostat(const Section& thermostat) {
  const double temperature = thermostat.number("temperature", Section::not_negative) / epsilon_;
  const double damping = thermostat.number("damping", Section::positive, 100 * dt);
  if (damping > 1e6 * dt)
    thermostat.refuse("damping", "is over a million steps; lower it, or leave the thermostat out");
  rules.keep = static_cast<float>(std::exp(-dt / damping));
  // A uniform number from -1 to 1 has a variance of 1/3.
  rules.jolt = static_cast<float>(std::sqrt(3 * temperature * (1 - std::pow(rules.keep, 2))));
}

void Md::heat(double temperature, const Random& draws) {
  double squares = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::span velocities(motion_[3 + axis], count());
    double mean = 0;
    for (std::size_t i = 0; i < count(); ++i)
      mean += (velocities[i] = draws.normal(3 * i + axis)) / static_cast<double>(count());
    for (double& own : velocities) own -= mean, squares += own * own;
  }
  const double factor = std::sqrt(3 * static_cast<double>(count() - 1) * temperature / (mass_ * squares));
  for (double& own : std::span(motion_[3], 3 * count())) own *= factor;
}

uint4 Md::place(uint atom) const {
  const auto along = [&](std::size_t axis) {
    return static_cast<uint>(
        std::llround(std::ldexp(std::fmod(motion_[axis][atom], box_[axis]) / box_[axis], 32)));
  };
  return {along(0), along(1), along(2), atom};
}

float4 Md::velocity(uint atom) const {
  const auto along = [&](std::size_t axis) {
    return static_cast<float>(motion_[3 + axis][atom] / speed_unit_);
  };
  return {along(0), along(1), along(2), 0};
}

void Md::take(std::span<const uint4> places, std::span<const float4> velocities) {
  const Vec3 grain = 0x1p-32 * box_;
  for (std::size_t i = 0; i < count(); ++i) {
    const uint atom = places[i].w;
    motion_[0][atom] = grain[0] * places[i].x, motion_[1][atom] = grain[1] * places[i].y,
    motion_[2][atom] = grain[2] * places[i].z;
    motion_[3][atom] = speed_unit_ * velocities[i].x, motion_[4][atom] = speed_unit_ * velocities[i].y,
    motion_[5][atom] = speed_unit_ * velocities[i].z;
  }
}

void Md::check_state(bool was_edited) {
  if (!std::ranges::all_of(motion_.values(), [](double value) { return std::isfinite(value); }) ||
      (!was_edited && std::ranges::any_of(anchors, [&](uint4 anchor) { return anchor.w >= count(); })))
    throw InputError("an atom's position or velocity is not a finite number; correct it");
  if (!was_edited) return;
  anchors.resize(count());
  std::vector<float4> velocities(count());
  for (uint atom = 0; atom < count(); ++atom) anchors[atom] = place(atom), velocities[atom] = velocity(atom);
  take(anchors, velocities);
}

std::unique_ptr<Engine> Md::make_engine(gpu::Device* device) {
  return device != nullptr ? device_engine(*this, *device) : cpu_engine(*this);
}

BlowUp Md::too_fast(std::size_t step) {
  return {step, fmt::format("an atom would move more than {} sigma at once; lower dt or the temperature, or "
                            "start the atoms further apart",
                            longest_path)};
}

Frame Md::frame(std::size_t /*step*/) const {
  return {view_of_planes(motion_, 0, count()),
          view_of_planes(motion_, 3, count()),
          {{0, count()}},
          &species_,
          {},
          box_};
}

Outline Md::outline() const {
  Outline made;
  made.add_box({}, box_);
  return made;
}

}  // namespace lanewise::sim
