#include "sim/scene.hpp"

#include <fmt/core.h>

#include "io/encoding.hpp"
#include "sim/journal.hpp"

namespace lanewise::sim {
namespace {

void spell_out(const Value& value, std::string& text) {
  text += fmt::format("{}={:a}'{}'(", value.key, value.number, value.text);
  for (const Value& item : value.items) spell_out(item, text);
  text += ')';
}

std::string crc_of(std::string_view bytes) { return std::to_string(extend_crc(0, bytes)); }

}  // namespace

Scene::Scene(const Source& text, std::filesystem::path own_folder, const std::vector<std::string>& settings,
             std::uint64_t own_seed)
    : name(text.name), folder(std::move(own_folder)), seed(own_seed) {
  if (text.bytes.size() > max_scene_bytes)
    throw InputError(
        fmt::format("{}: a scene has at most {} MiB; put the particles into a file, as start.file", name,
                    max_scene_bytes >> 20));
  root = parse_toml(text.bytes, name);
  for (const std::string& setting : settings) apply_setting(root, setting);
  model = Section(root, name).choice("model", {"particles", "gravity", "md", "ising"});
}

Scene Scene::from_file(const std::string& path, const std::vector<std::string>& settings, std::uint64_t seed,
                       const Executor& executor) {
  return {as_utf8(open_source(path, executor), "UTF-8", executor), std::filesystem::path(path).parent_path(),
          settings, seed};
}

Section Scene::top(Words keys) const {
  keys.insert(keys.begin(), {"model", "steps", "every", "start"});
  return Section(root, name).allow(keys);
}

std::string Scene::start_file() const {
  const Section start = Section(root, name).table("start");
  return start.has("file") ? (folder / start.text("file")).string() : "";
}

std::map<std::string, std::string> Scene::fingerprint() const {
  std::map<std::string, std::string> hashes{{"seed", std::to_string(seed)}};
  for (const Value& item : root.items) {
    std::string text;
    spell_out(item, text);
    if (item.key != "steps" && item.key != "every") hashes[item.key] = crc_of(text);
  }
  if (std::filesystem::is_regular_file(start_file()))
    hashes["start.file"] = crc_of(open_source(start_file(), Executor()).bytes);
  return hashes;
}

Schedule::Schedule(const Scene& scene) {
  constexpr std::size_t most_steps = 1'000'000'000'000;
  const Section top(scene.root, scene.name);
  steps = top.whole("steps", 0, most_steps);
  every = top.whole("every", 1, most_steps, std::max<std::size_t>(steps / 100, 1));
  if (steps / every > max_frames)
    top.refuse("every", fmt::format("gives {} frames, and the limit is {}; make it larger", steps / every,
                                    max_frames));
}

}  // namespace lanewise::sim
