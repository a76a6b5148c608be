#include "sim/checkpoint.hpp"

#include <fmt/core.h>

#include "io/cells.hpp"
#include "io/safetensors.hpp"
#include "sim/journal.hpp"

namespace lanewise::sim {
namespace {

constexpr const char *checkpoint_key = "lanewise_checkpoint", *checkpoint_format = "1";
constexpr std::string_view scene_prefix = "scene.";

template <class T>
Safetensors::Tensor tensor_of(const char* type, const std::vector<T>& values) {
  return {type, {values.size()}, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}};
}

std::string tensors_crc(const Safetensors& stored) {
  std::uint64_t crc = 0;
  for (const auto& [name, tensor] : stored.tensors) crc = extend_crc(extend_crc(crc, name), tensor.bytes);
  return std::to_string(crc);
}

void require_whole(bool holds) {
  if (!holds) throw InputError("the checkpoint is damaged; copy it again, or remove it to start anew");
}

template <class T>
std::vector<T> values_in(const Safetensors& stored, const std::string& name) {
  require_whole(stored.tensors.contains(name) && stored.tensors.at(name).bytes.size() % sizeof(T) == 0);
  const std::string_view bytes = stored.tensors.at(name).bytes;
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
  return values;
}

void check_header(const Safetensors& stored, const Fingerprint& fingerprint) {
  if (!stored.metadata.contains(checkpoint_key))
    throw InputError("this is not a checkpoint of `lanewise sim`; choose another path");
  if (const std::string& format = stored.metadata.at(checkpoint_key); format != checkpoint_format) {
    throw InputError(fmt::format(
        "the checkpoint has format version {}, and this lanewise reads up to {}; upgrade lanewise",
        excerpt(format), checkpoint_format));
  }
  Fingerprint found, differing;
  for (const auto& [key, hash] : stored.metadata)
    if (key.starts_with(scene_prefix)) found[key.substr(scene_prefix.size())] = hash;
  std::ranges::set_symmetric_difference(found, fingerprint, std::inserter(differing, differing.end()));
  if (!differing.empty()) {
    throw InputError(
        fmt::format("the checkpoint is of a run with another '{}'; only steps and every may change. Undo "
                    "that, or remove the file to start anew",
                    excerpt(differing.contains("model") ? "model" : differing.begin()->first)));
  }
  require_whole(stored.metadata.contains("crc32") && stored.metadata.at("crc32") == tensors_crc(stored));
}

Record restore(const Safetensors& stored, Simulation& simulation, Executor& executor) {
  const auto counts = values_in<std::uint64_t>(stored, "counts");
  require_whole(counts.size() == 6);
  Record record{counts[1],
                values_in<double>(stored, "observables"),
                counts[2],
                {values_in<std::uint32_t>(stored, "film_indices"),
                 values_in<std::uint32_t>(stored, "film_sizes"), values_in<float>(stored, "film")},
                values_in<double>(stored, "rdf"),
                counts[3],
                counts[4],
                counts[5]};
  const std::vector<Part> parts = simulation.state_to_replace().parts();
  for (const Part& part : parts) {
    const auto found = stored.tensors.find(std::string(part.name));
    require_whole(found != stored.tensors.end() && found->second.bytes.size() == part.bytes.size());
  }
  executor.check_cancelled();
  for (const Part& part : parts)
    std::ranges::copy(stored.tensors.at(std::string(part.name)).bytes, part.bytes.begin());
  simulation.go_on_from(counts[0], false);
  return record;
}

}  // namespace

void save_checkpoint(const std::string& path, const Fingerprint& fingerprint, Simulation& simulation,
                     const Record& record, Executor& executor) {
  const std::vector<std::uint64_t> counts{simulation.step(),       record.kept,
                                          record.columns,          record.rdf_frames,
                                          record.trajectory_bytes, record.trajectory_crc};
  Safetensors stored{{{checkpoint_key, checkpoint_format}},
                     {{"counts", tensor_of("U64", counts)},
                      {"observables", tensor_of("F64", record.rows)},
                      {"film_indices", tensor_of("U32", record.film.indices)},
                      {"film_sizes", tensor_of("U32", record.film.sizes)},
                      {"film", tensor_of("F32", record.film.values)},
                      {"rdf", tensor_of("F64", record.rdf_sums)}}};
  for (const Part& part : simulation.current(executor).parts())
    stored.tensors[std::string(part.name)] = {
        std::string(part.type), {part.count}, {part.bytes.data(), part.bytes.size()}};
  for (const auto& [key, hash] : fingerprint) stored.metadata[std::string(scene_prefix) + key] = hash;
  executor.timed("checkpoint", [&] {
    stored.metadata["crc32"] = tensors_crc(stored);
    OutputFile file(path);
    write_safetensors(file, stored);
    file.commit();
  });
}

Record load_checkpoint(const std::string& path, const Fingerprint& fingerprint, Simulation& simulation,
                       Executor& executor) {
  const Source source = open_source(path, executor);
  try {
    const Safetensors stored = parse_safetensors(source.bytes);
    check_header(stored, fingerprint);
    return restore(stored, simulation, executor);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace lanewise::sim
