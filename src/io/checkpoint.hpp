// The file from which a long run goes on: safetensors, with a version, a checksum, and a fingerprint of the
// run's data and options.
#pragma once

#include <chrono>
#include <cstring>
#include <optional>
#include <span>

#include "base/ranks.hpp"
#include "io/safetensors.hpp"
#include "io/source.hpp"
#include "lanewise/matrix.hpp"

namespace lanewise {

/// By the names that a message should use.
using Fingerprint = std::map<std::string, std::string>;
using Tensors = std::map<std::string, Safetensors::Tensor>;

struct CheckpointKind {
  /// Of the metadata: the key of the format's version, and the start of the fingerprint's keys.
  std::string version_key, prefix;
  /// For messages.
  std::string command, what_may_change;
};

std::uint64_t extend_crc(std::uint64_t crc, std::string_view bytes);
/// The same for the same numbers, whatever their type and however many ranks each read a part.
std::string fingerprint_of(const DataView& data, const Executor& executor, Ranks& ranks = Ranks::alone());

template <class Values>
Safetensors::Tensor tensor_of(const Values& values) {
  using T = std::ranges::range_value_t<Values>;
  return {std::string(std::floating_point<T> ? "F" : "U").append(std::to_string(8 * sizeof(T))),
          {values.size()},
          {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}};
}

class Checkpoint {
 public:
  Checkpoint(std::string path, CheckpointKind kind, Fingerprint fingerprint, double every_seconds);
  /// Holds nothing, and is never due.
  Checkpoint() = default;

  /// Throws if the file is missing, or is not this run's.
  void load(Executor& executor);
  /// Loads the file if it is there, and else throws if it could not be written.
  void open(Executor& executor);

  /// Whether it is loaded. The three below are then usable, until the first `save`.
  bool has_state() const { return source_.has_value(); }
  std::string_view bytes(const std::string& name) const;
  template <class T>
  std::vector<T> values(const std::string& name) const {
    std::vector<T> found(bytes(name).size() / sizeof(T));
    read(name, std::span(found));
    return found;
  }
  template <class T>
  void read(const std::string& name, std::span<T> out) const {
    require_whole(bytes(name).size() == out.size_bytes());
    std::ranges::copy(bytes(name), reinterpret_cast<char*>(out.data()));
  }
  void require_whole(bool holds) const;

  const std::string& path() const { return path_; }
  /// By the first rank's clock. Only that one saves.
  bool is_due(Ranks& ranks = Ranks::alone()) const;
  /// Replaces the file whole or not at all.
  void save(Tensors tensors);

 private:
  void check_header() const;

  std::string path_;
  CheckpointKind kind_;
  Fingerprint fingerprint_;
  std::chrono::duration<double> interval_{};
  std::chrono::steady_clock::time_point saved_ = std::chrono::steady_clock::now();
  std::optional<Source> source_;
  Safetensors stored_;
};

/// That of `tsne` or `kmeans`, opened.
Checkpoint open_checkpoint(std::string_view command, std::string path, Fingerprint fingerprint,
                           double every_seconds, Ranks& ranks, Executor& executor);

}  // namespace lanewise
