// A run's files: their paths are checked first, and they appear together at its end.
#pragma once

#include "io/output.hpp"
#include "sim/journal.hpp"
#include "sim/record.hpp"

namespace lanewise::sim {

class Outputs {
 public:
  Outputs(const Scene& scene, const Model& model, const SimOptions& options);

  /// What a record must keep for these.
  std::uint64_t needs() const;
  /// Goes on after the record's frames.
  void open_trajectory(const Record& record, const Executor& executor);
  void write_trajectory(std::string_view text);
  /// Before a checkpoint.
  void sync();

  /// `failure` is why the run ended early, if it did.
  void finish(const Record& record, const SimResult& result, const std::string& failure, Executor& executor);

 private:
  std::string journal_path() const { return options_.checkpoint + ".frames"; }

  const Scene& scene_;
  const Model& model_;
  const SimOptions& options_;
  std::string trajectory_path_, table_path_, page_path_;
  std::optional<OutputFile> trajectory_;
  std::optional<Journal> journal_;
};

}  // namespace lanewise::sim
