#include "sim/particles/particles.hpp"

#include <fmt/core.h>

#include "sim/bodies.hpp"

namespace lanewise::sim {

std::unique_ptr<Model> read_particles(const Scene& scene, Executor& executor) {
  return std::make_unique<Particles>(
      scene, scene.top({"dt", "camera", "fields", "particle", "emitter", "plane", "sphere", "box", "frame"}),
      executor);
}

Particles::Particles(const Scene& scene, const Section& top, Executor& executor)
    : frames(top), shapes(top, frames), camera_(frames.named_by(top, "camera")) {
  dt = top.number("dt", Section::positive);
  const Section fields = top.table("fields").allow({"gravity", "drag", "electric", "magnetic"}),
                start = top.table("start");
  gravity_ = fields.vector("gravity", Vec3()), drag_ = fields.number("drag", Section::not_negative, 0);
  electric_ = fields.vector("electric", Vec3()), magnetic_ = fields.vector("magnetic", Vec3());
  const auto emitters = top.tables(
      "emitter",
      {"rate", "lifetime", "position", "radius", "velocity", "spread", "mass", "charge", "frame", "carried"},
      1000);
  Bodies bodies = read_start(
      scene, {{"ball"}, {"mass", "charge", "frame"}, {"mass", "charge"}, "X", !emitters.empty()}, executor);

  const std::size_t home = frames.named_by(start, "frame");
  add_group(bodies.size(), home, home);
  const double own_mass = start.number("mass", Section::positive, 1),
               own_charge = start.number("charge", Section::any, 0);
  if (start.has("mass")) bodies.masses.clear();
  if (start.has("charge")) bodies.charges.clear();
  for (std::size_t row = 0; row < bodies.size(); ++row) {
    const double mass = bodies.masses.empty() ? own_mass : bodies.masses[row];
    if (mass == 0)
      throw InputError(fmt::format("{}: the mass is 0; in fields it must be above that", bodies.place(row)));
    masses_[row] = static_cast<float>(mass),
    ratios[row] = static_cast<float>((bodies.charges.empty() ? own_charge : bodies.charges[row]) / mass);
  }
  for (const Section& entry : emitters) add_emitter(entry, Random(scene.seed).stream(groups.size()));

  std::vector<std::size_t> homes;
  for (const Group& group : groups)
    if (group.swarm.slots > 0) homes.push_back(group.home);
  Shapes::require_particles(top, frames, homes);
  if (drag_ > 0 && drag_ * dt < 1e-5)
    executor.note("The drag of one step is near float32's rounding, so it is inexact; raise dt.");

  // An odd number of cache lines keeps the planes in different sets of the cache.
  motion = Matrix<float>(6, (masses_.size() / 16 | 1) * 16, 0);
  for (std::size_t row = 0; row < bodies.size(); ++row)
    store_motion({narrowed(bodies.positions[row]), narrowed(bodies.velocity(row))}, motion[0] + row,
                 motion.columns());
  if (std::ranges::any_of(groups,
                          [&](const Group& group) { return group.swarm.slots > 0 && group.home != camera_; }))
    seen = motion;
  const bool has_fields = length(electric_) + length(magnetic_) > 0,
             has_charges = std::ranges::any_of(ratios, [](float ratio) { return ratio != 0; });
  if (has_fields && !has_charges)
    executor.note("No particle has a charge, so the electric and magnetic fields do nothing.");
  if (!has_fields || !has_charges) ratios = Buffer<float>();
  species_ = std::move(bodies.species);
  work_a_step = {24 * static_cast<double>(masses_.size()), 48 * static_cast<double>(masses_.size())};
  seconds_a_step = 1e-9 * static_cast<double>(masses_.size());
}

Particles::Group& Particles::add_group(std::size_t slots, std::size_t home, std::size_t source) {
  Swarm swarm{};
  swarm.first = masses_.size(), swarm.slots = slots, swarm.dt = static_cast<float>(dt),
  swarm.drag = static_cast<float>(drag_);
  swarm.push = static_cast<float>(drag_ > 0 ? -std::expm1(-dt * drag_ / 2) / drag_ : dt / 2);
  shapes.aim(swarm, home);
  masses_.resize(swarm.first + round_up(slots, 16)), ratios.resize(masses_.size());
  std::fill(ratios.begin() + swarm.first, ratios.end(), 0);
  return groups.emplace_back(Group{swarm, home, source});
}

void Particles::add_emitter(const Section& entry, const Random& random) {
  const double rate = entry.number("rate", Section::positive),
               lifetime = entry.number("lifetime", Section::positive);
  if (lifetime < dt) entry.refuse("lifetime", "is shorter than a step; raise it, or lower dt");
  if (const double total = rate * lifetime + static_cast<double>(masses_.size()); total > max_particles)
    entry.refuse("rate", fmt::format("and the lifetime give {:.10g} particles at once, and the limit is {}",
                                     total, max_particles));
  const std::size_t source = frames.named_by(entry, "frame");
  Group& group = add_group(static_cast<std::size_t>(rate * lifetime) + 2,
                           entry.truth("carried", false) ? source : Frames::world, source);
  group.rate = rate, group.lifetime = lifetime;
  Swarm& swarm = group.swarm;
  swarm.key_low = static_cast<uint>(random.key()), swarm.key_high = random.key() >> 32;
  swarm.spacing = static_cast<float>(1 / rate);
  swarm.radius = static_cast<float>(entry.number("radius", Section::not_negative, 0));
  swarm.spread = static_cast<float>(entry.number("spread", Section::not_negative, 0));
  swarm.source = {narrowed(entry.vector("position", Vec3())), narrowed(entry.vector("velocity", Vec3()))};
  const double mass = entry.number("mass", Section::positive, 1);
  std::fill_n(masses_.begin() + swarm.first, swarm.slots, static_cast<float>(mass));
  std::fill_n(ratios.begin() + swarm.first, swarm.slots,
              static_cast<float>(entry.number("charge", Section::any, 0) / mass));
}

std::unique_ptr<Engine> Particles::make_engine(gpu::Device* device) {
  return device != nullptr ? device_engine(*this, *device) : cpu_engine(*this);
}

void Particles::plan(const Group& group, std::size_t step, std::size_t count, Plan& made) const {
  made.swarm = group.swarm, made.view = frames.pose(group.home, camera_, time_at(step + count));
  for (std::size_t i = 0; i < count; ++i) {
    const double start = time_at(step + i), end = time_at(step + i + 1);
    const Pose axes = frames.pose(Frames::world, group.home, (start + end) / 2);
    Tick& tick = made.ticks[i] = {};
    tick.gravity = rotated(&axes, narrowed(gravity_));
    tick.electric = rotated(&axes, narrowed(electric_)), tick.magnetic = rotated(&axes, narrowed(magnetic_));
    const std::uint64_t number = group.born_by(start);
    tick.births = group.born_by(end) - number;
    if (tick.births == 0) continue;
    tick.first_slot = number % group.swarm.slots, tick.number_low = static_cast<uint>(number),
    tick.number_high = number >> 32;
    tick.first_age = static_cast<float>(end - (static_cast<double>(number) + 0.5) / group.rate);
    tick.from = frames.pose(group.source, group.home, start),
    tick.to = frames.pose(group.source, group.home, end);
  }
}

void Particles::look(std::size_t step, const Executor& executor) {
  if (seen.rows() == 0) return;
  for (const Group& group : groups) {
    const Pose view = frames.pose(group.home, camera_, time_at(step));
    executor.parallel_for_to_end(group.swarm.slots, 1 << 14, [&](std::size_t begin, std::size_t end) {
      for (std::size_t at = group.swarm.first + begin; at < group.swarm.first + end; ++at)
        store_motion(seen_from(&view, load_motion(motion[0] + at, motion.columns())), seen[0] + at,
                     seen.columns());
    });
  }
}

BlowUp Particles::loss(std::size_t step) {
  return {step, "a particle has left the range of float32; take larger units, or weaker fields"};
}

Frame Particles::frame(std::size_t step) const {
  const Matrix<float>& planes = seen.rows() > 0 ? seen : motion;
  const std::size_t rows = groups.back().swarm.first + groups.back().swarm.slots,
                    started = groups[0].swarm.slots;
  Frame made{view_of_planes(planes, 0, rows), view_of_planes(planes, 3, rows), {{0, started}}, &species_};
  made.is_state = seen.rows() == 0;
  for (std::size_t e = 1, emitters = groups.size() - 1; e < groups.size(); ++e) {
    const Group& group = groups[e];
    const std::uint64_t end = group.born_by(time_at(step));
    for (std::uint64_t number = group.born_by(time_at(step) - group.lifetime); number < end;
         number += made.alive.back().count) {
      const std::size_t slot = number % group.swarm.slots;
      made.alive.push_back({group.swarm.first + slot,
                            std::min<std::size_t>(end - number, group.swarm.slots - slot),
                            started + number * emitters + e - 1, emitters});
    }
  }
  return made;
}

Observables Particles::observe(std::size_t step, const Executor& executor) const {
  const Frame now = frame(step);
  const Pose view = frames.pose(camera_, Frames::world, time_at(step));
  const Matrix<float>& planes = seen.rows() > 0 ? seen : motion;
  const double count = static_cast<double>(now.count()), share = 1 / std::max(count, 1.0);
  double kinetic = 0, potential = 0;
  for (const Frame::Run& run : now.alive) {
    const auto add_up = [&](std::size_t begin, std::size_t end) {
      std::pair<double, double> sums;
      for (std::size_t at = run.row + begin; at < run.row + end; ++at) {
        Motion own = load_motion(planes[0] + at, planes.columns());
        if (camera_ != Frames::world) own = seen_from(&view, own);
        sums.first += masses_[at] * dot(widened(own.velocity), widened(own.velocity)) / 2;
        sums.second -= masses_[at] * dot(ratios.empty() ? gravity_ : gravity_ + ratios[at] * electric_,
                                         widened(own.position));
      }
      return sums;
    };
    for (const auto& [moving, stored] : executor.map_chunks(run.count, 1 << 14, add_up))
      kinetic += share * moving, potential += share * stored;
  }
  return {{"energy", kinetic + potential}, {"kinetic", kinetic}, {"potential", potential}, {"count", count}};
}

std::string Particles::judge(std::size_t step, const Observables& /*first*/,
                             const Observables& /*now*/) const {
  double places = 0, paths = 0;
  for (const Frame::Run& run : frame(step).alive) {
    for (std::size_t i = 0; i < run.count; i += ceil_div(run.count, 256)) {
      const Motion own = load_motion(motion[0] + run.row + i, motion.columns());
      places += length(widened(own.position)), paths += dt * length(widened(own.velocity));
    }
  }
  if (paths == 0 || paths > 1e-5 * places) return "";
  return fmt::format(
      "A step moves the particles by only {:.1g} of their distance from the origin, which float32 rounds by "
      "1% or more; raise dt, or move the scene to the origin.",
      paths / places);
}

Outline Particles::outline() const {
  Outline made = shapes.outline;
  if (std::abs(gravity_[1]) > std::abs(gravity_[2])) made.up_axis = 1;
  return made;
}

}  // namespace lanewise::sim
