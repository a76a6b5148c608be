#include <fmt/format.h>

#include "io/cells.hpp"
#include "io/encoding.hpp"
#include "sim/bodies.hpp"

namespace lanewise::sim {
namespace {

Bodies listed_bodies(const std::vector<Section>& entries) {
  Bodies bodies;
  const auto any_has = [&](std::string_view key) {
    return std::ranges::any_of(entries, [&](const Section& entry) { return entry.has(key); });
  };
  std::vector<std::string> places;
  for (const Section& entry : entries) {
    bodies.positions.push_back(entry.vector("position"));
    bodies.velocities.push_back(entry.vector("velocity", Vec3()));
    bodies.masses.push_back(entry.number("mass", Section::not_negative, 1));
    bodies.charges.push_back(entry.number("charge", Section::any, 0));
    places.push_back(fmt::format("{} (particle {})", entry.place(), places.size() + 1));
  }
  if (!any_has("velocity")) bodies.velocities.clear();
  if (!any_has("mass")) bodies.masses.clear();
  if (!any_has("charge")) bodies.charges.clear();
  bodies.place = [places](std::size_t row) { return places[row]; };
  return bodies;
}

Bodies bodies_in_file(const std::string& path, const Section& start, Executor& executor) {
  if (!std::filesystem::exists(path))
    start.refuse("file",
                 fmt::format("names {}, which does not exist; the path starts at the scene's folder", path));
  std::string name = lower_case(path);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  Bodies bodies = name.ends_with(".xyz") || name.ends_with(".extxyz")
                      ? read_xyz(as_utf8(open_source(path, executor), "UTF-8", executor), executor)
                      : read_body_table(path, executor);
  if (bodies.size() > max_particles)
    start.refuse("file", fmt::format("has {} particles, and the limit is {}", bodies.size(), max_particles));
  if (const auto odd = std::ranges::find_if(bodies.masses, [](double mass) { return mass < 0; });
      odd != bodies.masses.end())
    throw InputError(fmt::format("{}: the mass is {}; it must be 0 or more",
                                 bodies.place(odd - bodies.masses.begin()), *odd));
  return bodies;
}

}  // namespace

Bodies read_start(const Scene& scene, const StartRules& rules, Executor& executor) {
  const Section top(scene.root, scene.name), start = top.table("start");
  Words body_keys{"position", "velocity"}, keys{"generator", "file", "species"};
  body_keys.insert(body_keys.end(), rules.body_keys.begin(), rules.body_keys.end());
  keys.insert(keys.end(), rules.start_keys.begin(), rules.start_keys.end());
  const std::vector<Section> entries = top.tables("particle", body_keys, max_particles);
  if (int{start.has("generator")} + int{start.has("file")} + int{!entries.empty()} > 1)
    top.refuse("start", "has a generator, a file or [[particle]] tables beside another of those; keep one");

  Bodies bodies;
  if (start.has("generator")) {
    bodies = generate(start.choice("generator", rules.generators), start, keys, Random(scene.seed).stream(0),
                      executor);
    bodies.place = [place = start.place()](std::size_t row) {
      return fmt::format("{} (particle {})", place, row + 1);
    };
  } else {
    start.allow(keys);
    bodies = start.has("file") ? bodies_in_file(scene.start_file(), start, executor) : listed_bodies(entries);
  }
  if (bodies.has_momenta && !start.has("temperature") && std::ranges::any_of(bodies.velocities, length)) {
    const Section& owner = scene.model == "md" ? top : start;
    if (!owner.has("mass"))
      owner.refuse("mass", "is missing, and the start has momenta but no masses; add it");
    for (Vec3& own : bodies.velocities) own = 1 / owner.number("mass", Section::positive) * own;
  }
  if (bodies.size() == 0 && (!rules.may_be_empty || start.has("file"))) {
    top.refuse("start", fmt::format("gives no particles; add generator = \"{}\" or file = \"...\" under "
                                    "[start], or [[particle]] tables",
                                    rules.generators[0]));
  }
  if (bodies.species.names.empty() || start.has("species"))
    bodies.species = {{start.text("species", rules.default_species)}};
  // A name is one field of an XYZ line.
  for (std::string& name : bodies.species.names) {
    if (name.empty()) name = "X";
    std::ranges::replace_if(
        name, [](char c) { return static_cast<signed char>(c) <= ' ' || c == '"'; }, '_');
  }
  return bodies;
}

}  // namespace lanewise::sim
