#include "io/checkpoint.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <filesystem>

#include "base/view.hpp"
#include "base/words.hpp"
#include "io/cells.hpp"

namespace lanewise {
namespace {

constexpr const char* checkpoint_format = "1";

std::string tensors_crc(const Tensors& tensors) {
  std::uint64_t crc = 0;
  for (const auto& [name, tensor] : tensors) crc = extend_crc(extend_crc(crc, name), tensor.bytes);
  return std::to_string(crc);
}

}  // namespace

std::uint64_t extend_crc(std::uint64_t crc, std::string_view bytes) {
  return bytes.empty() ? crc : crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string fingerprint_of(const DataView& data, const Executor& executor, Ranks& ranks) {
  constexpr std::size_t piece = 4096;
  const auto border = [&](std::size_t rank) {
    return std::min(data.rows(), round_up(data.rows() * rank / ranks.count(), piece));
  };
  const std::size_t first = border(ranks.rank()), count = border(ranks.rank() + 1) - first;
  const auto parts = executor.map_chunks(count, piece, [&](std::size_t begin, std::size_t end) {
    std::uint64_t crc = 0;
    std::vector<double> values;
    for (std::size_t row = first + begin; row < first + end; ++row) {
      if (const SparseView* sparse = data.sparse()) {
        values.assign(1, -1);
        for (auto entry = sparse->starts[row]; entry < sparse->starts[row + 1]; ++entry)
          values.insert(values.end(),
                        {static_cast<double>(sparse->entry_columns[entry]), entry_at(*sparse, entry)});
      } else {
        values.resize(data.columns());
        read_row(*data.dense(), row, values.data());
      }
      crc = extend_crc(crc, tensor_of(values).bytes);
    }
    return crc;
  });
  return fmt::format("{} x {}, {}", data.rows(), data.columns(),
                     extend_crc(0, tensor_of(ranks.gather(parts)).bytes));
}

Checkpoint::Checkpoint(std::string path, CheckpointKind kind, Fingerprint fingerprint, double every_seconds)
    : path_(std::move(path)),
      kind_(std::move(kind)),
      fingerprint_(std::move(fingerprint)),
      interval_(every_seconds) {}

void Checkpoint::open(Executor& executor) {
  if (std::filesystem::exists(path_)) return load(executor);
  const OutputFile trial(path_);
}

void Checkpoint::load(Executor& executor) {
  executor.timed("checkpoint", [&] {
    source_ = open_source(path_, executor);
    try {
      stored_ = parse_safetensors(source_->bytes);
      check_header();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", path_, error.what()));
    }
    require_whole(stored_.metadata["crc32"] == tensors_crc(stored_.tensors));
  });
}

void Checkpoint::check_header() const {
  const auto version = stored_.metadata.find(kind_.version_key);
  if (version == stored_.metadata.end())
    throw InputError(
        fmt::format("this is not a checkpoint of `lanewise {}`; choose another path", kind_.command));
  if (version->second != checkpoint_format) {
    throw InputError(unknown_format("the checkpoint", excerpt(version->second), checkpoint_format));
  }
  Fingerprint found, differing;
  for (const auto& [key, hash] : stored_.metadata)
    if (key.starts_with(kind_.prefix)) found[key.substr(kind_.prefix.size())] = hash;
  std::ranges::set_symmetric_difference(found, fingerprint_, std::inserter(differing, differing.end()));
  if (!differing.empty()) {
    // Another model makes all else differ too.
    throw InputError(fmt::format(
        "the checkpoint is of a run with another '{}'; only {} may change. Undo that, or remove the file to "
        "start anew",
        excerpt(differing.contains("model") ? "model" : differing.begin()->first), kind_.what_may_change));
  }
}

std::string_view Checkpoint::bytes(const std::string& name) const {
  require_whole(stored_.tensors.contains(name));
  return stored_.tensors.at(name).bytes;
}

void Checkpoint::require_whole(bool holds) const {
  if (!holds)
    throw InputError(
        fmt::format("{}: the checkpoint is damaged; copy it again, or remove it to start anew", path_));
}

bool Checkpoint::is_due(Ranks& ranks) const {
  return !path_.empty() &&
         ranks.any(ranks.is_first() && std::chrono::steady_clock::now() - saved_ >= interval_);
}

void Checkpoint::save(Tensors tensors) {
  source_.reset(), stored_ = {};
  Safetensors content{{{kind_.version_key, checkpoint_format}, {"crc32", tensors_crc(tensors)}},
                      std::move(tensors)};
  for (const auto& [key, hash] : fingerprint_) content.metadata[kind_.prefix + key] = hash;
  OutputFile file(path_);
  write_safetensors(file, content);
  file.commit();
  saved_ = std::chrono::steady_clock::now();
}

Checkpoint open_checkpoint(std::string_view command, std::string path, Fingerprint fingerprint,
                           double every_seconds, Ranks& ranks, Executor& executor) {
  CheckpointKind kind{fmt::format("lanewise_{}_checkpoint", command), "run.", std::string(command),
                      "the device, the threads and the outputs"};
  Checkpoint checkpoint(std::move(path), std::move(kind), std::move(fingerprint), every_seconds);
  checkpoint.open(executor);
  if (ranks.any(checkpoint.has_state()) && !checkpoint.has_state()) {
    throw InputError(fmt::format("{}: only some ranks find this checkpoint; keep it where all can read it",
                                 checkpoint.path()));
  }
  return checkpoint;
}

}  // namespace lanewise
