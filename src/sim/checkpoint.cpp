#include "sim/checkpoint.hpp"

#include <numeric>

namespace lanewise::sim {
namespace {

/// Whether its parts agree with each other and with the model.
bool is_consistent(const Record& record, const Model& model, bool has_spins) {
  const Film& film = record.film;
  const auto is_sound_size = [&](std::uint32_t size) { return has_spins || size % 4 == 0; };
  return ((record.kept & Record::rdf) == 0 || model.rdf) &&
         record.rows.size() == record.frames() * record.columns && film.sizes.size() == film.indices.size() &&
         std::ranges::all_of(film.sizes, is_sound_size) &&
         std::accumulate(film.sizes.begin(), film.sizes.end(), std::size_t{0}) == film.values.size() &&
         std::ranges::adjacent_find(film.indices, std::greater_equal()) == film.indices.end() &&
         (film.indices.empty() || film.indices.back() < record.frames());
}

}  // namespace

Checkpoint checkpoint_at(const std::string& path, Fingerprint fingerprint, double every_seconds) {
  return {path,
          {"lanewise_checkpoint", "scene.", "sim", "steps and every"},
          std::move(fingerprint),
          every_seconds};
}

void save_checkpoint(Checkpoint& checkpoint, Simulation& simulation, const Record& record,
                     Executor& executor) {
  const std::vector<std::uint64_t> counts{simulation.step(),       record.kept,
                                          record.columns,          record.rdf_frames,
                                          record.trajectory_bytes, record.trajectory_crc};
  Tensors tensors{{"counts", tensor_of(counts)},
                  {"observables", tensor_of(record.rows)},
                  {"film_indices", tensor_of(record.film.indices)},
                  {"film_sizes", tensor_of(record.film.sizes)},
                  {"film", tensor_of(record.film.values)},
                  {"rdf", tensor_of(record.rdf_sums)}};
  for (const Part& part : simulation.current(executor).parts())
    tensors[std::string(part.name)] = {
        std::string(part.type), {part.count}, {part.bytes.data(), part.bytes.size()}};
  executor.timed("checkpoint", [&] { checkpoint.save(std::move(tensors)); });
}

Record load_checkpoint(const Checkpoint& checkpoint, Simulation& simulation, Executor& executor) {
  const auto counts = checkpoint.values<std::uint64_t>("counts");
  checkpoint.require_whole(counts.size() == 6);
  Record record{counts[1],
                checkpoint.values<double>("observables"),
                counts[2],
                {checkpoint.values<std::uint32_t>("film_indices"),
                 checkpoint.values<std::uint32_t>("film_sizes"), checkpoint.values<float>("film")},
                checkpoint.values<double>("rdf"),
                counts[3],
                counts[4],
                counts[5]};
  const std::vector<Part> parts = simulation.state_to_replace().parts();
  checkpoint.require_whole(
      is_consistent(record, simulation.model(), std::ranges::count(parts, "spins", &Part::name) > 0));
  for (const Part& part : parts)
    checkpoint.require_whole(checkpoint.bytes(std::string(part.name)).size() == part.bytes.size());
  executor.check_cancelled();
  for (const Part& part : parts) checkpoint.read(std::string(part.name), part.bytes);
  simulation.go_on_from(counts[0], false);
  return record;
}

}  // namespace lanewise::sim
