// Graphs from edge lists, Matrix Market and METIS files.
#pragma once

#include "blocks/graph.hpp"
#include "io/parse.hpp"

namespace lanewise::graph {

struct GraphFile {
  std::string source;
  Graph graph;
  /// The file's weights are the graph's times this.
  double unit = 1;
  /// Without names, nodes are numbered from 1.
  std::vector<std::string> names;

  std::string name_of(std::size_t node) const {
    return names.empty() ? std::to_string(node + 1) : names[node];
  }
};

GraphFile read_graph(const std::string& path, const FileOptions& options, const ExtraReader& read_extra,
                     Executor& executor);

}  // namespace lanewise::graph
