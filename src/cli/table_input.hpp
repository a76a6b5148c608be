// The options that all table commands share, and the reading that they ask for.
#pragma once

#include <string>
#include <vector>

#include "cli/run.hpp"
#include "map/prepare.hpp"

namespace lanewise::cli {

struct TableInput {
  std::string path;
  std::string labels_path;
  ReadOptions reading;
  /// Holds the choice of columns and their scaling.
  MapOptions options;

  void declare(Command& command);
  std::vector<std::string> paths() const { return {path, labels_path}; }

  /// Labels from a file of their own become the last column, which `options.label` then names.
  Table read(Run& run);
  Features features(const Table& table, Run& run) const;
};

/// The options of t-SNE itself, which `map` has too.
void declare_tsne_options(Command& command, TsneOptions& options);

/// The name, with underscores added until no column has it.
std::string unused_name(const Table& table, std::string name);

}  // namespace lanewise::cli
