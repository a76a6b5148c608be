#include "sim/checkpoint.hpp"

namespace lanewise::sim {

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
  for (const Part& part : parts)
    checkpoint.require_whole(checkpoint.bytes(std::string(part.name)).size() == part.bytes.size());
  executor.check_cancelled();
  for (const Part& part : parts) checkpoint.read(std::string(part.name), part.bytes);
  simulation.go_on_from(counts[0], false);
  return record;
}

}  // namespace lanewise::sim
