// The options that all table commands share, and the reading that they ask for.
#pragma once

#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "cli/run.hpp"
#include "graph/read.hpp"
#include "io/gather.hpp"
#include "map/prepare.hpp"

namespace lanewise::cli {

/// The table, and the reference that it was prepared like, if there is one.
struct PreparedTables {
  Table table;
  Features features;
  Table reference;
  Features reference_features;
};

struct TableInput {
  std::string path;
  std::string labels_path;
  std::string reference_path;
  FileOptions reading;
  /// Holds the choice of columns and their scaling.
  MapOptions options;
  bool scale_is_given = false;
  /// False where the scaling was settled by an earlier run.
  bool may_advise_scale = true;
  /// The file is a graph, and the table has a row for each node.
  bool is_graph = false;
  /// As typed: names, "auto" or "none".
  std::vector<std::string> log;
  /// An option of the command's own, and the column that it keeps from the features, if any.
  std::pair<std::string, std::string> withheld;

  void declare(Command& command);
  /// All that is read.
  std::vector<std::string> paths() const;

  /// Labels from a file of their own become the last column, which `options.label` then names.
  Table read(Run& run);
  Features features(const Table& table, Run& run) const;
  /// Both steps. With a reference, the options may name columns of either table, and `options.label` is
  /// cleared if only the reference has it.
  PreparedTables read_and_prepare(Run& run);
};

/// How a file of rows is laid out.
void declare_reading(Command& command, FileOptions& reading);

graph::GraphFile read_graph_file(const std::string& path, const FileOptions& reading, Run& run);

/// The column that --weights names.
std::vector<double> read_weights(const Table& table, const std::string& name);

/// The name, with underscores added until no column has it.
std::string unused_name(const Table& table, std::string name);

}  // namespace lanewise::cli
