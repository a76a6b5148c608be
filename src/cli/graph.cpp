#include <fmt/format.h>

#include <cmath>

#include "cli/table_input.hpp"
#include "gpu/choose.hpp"
#include "graph/jobs.hpp"
#include "io/assemble.hpp"
#include "io/cells.hpp"
#include "io/write.hpp"

namespace lanewise::cli {
namespace {

/// What the three commands share.
struct GraphJob {
  CommonOptions common;
  std::string path, output, groups_path;
  FileOptions reading;
  std::size_t count = 0;
  double ratio = 30;

  graph::GraphFile read(Run& run) const {
    gpu::require_cpu(run.context(), "`graph`");
    return read_graph_file(path, reading, run);
  }

  OutputFile& table_output(const std::string& name, Run& run) const {
    return run.output(name, {".csv", ".tsv", ".npy"}, {path});
  }

  /// With each node's name in front, unless it is an array.
  static void write_nodes(OutputFile& file, const graph::GraphFile& graph, const MatrixView& values,
                          const std::vector<std::string>& names, Run& run) {
    const bool is_flat = std::holds_alternative<const std::int32_t*>(values.data);
    run.executor().timed("write", [&] {
      if (ending_of(file.path()) == ".npy") return write_matrix(file, values, names, is_flat, run.executor());
      Table table;
      start_with_matrix(table, values);
      std::vector<std::string> nodes(values.rows);
      for (std::size_t node = 0; node < nodes.size(); ++node) nodes[node] = graph.name_of(node);
      const Column first = text_column("node", {nodes.begin(), nodes.end()});
      std::vector<const Column*> columns{&first};
      for (std::size_t c = 0; c < names.size(); ++c)
        table.columns[c].name = names[c], columns.push_back(&table.columns[c]);
      write_delimited(file, columns, values.rows, run.executor());
    });
  }

  static void finish(Run& run, const Graph& graph, const Json& own, const std::string& text) {
    Json keys = {{"nodes", graph.nodes()}, {"edges", graph.edges.size() / 2}};
    keys.update(own);
    run.finish(keys, fmt::format("{} nodes and {} edges {}\n", graph.nodes(), graph.edges.size() / 2, text));
  }

  void embed() const {
    Run run(common);
    OutputFile& file = table_output(output, run);
    const graph::GraphFile graph = read(run);
    const graph::Spectrum found =
        graph::embed_graph(graph.graph, count, Random(common.seed), run.executor()).spectrum;
    std::vector<std::string> names(found.values.size());
    for (std::size_t c = 0; c < names.size(); ++c) names[c] = fmt::format("spectral_{}", c + 1);
    write_nodes(file, graph, found.vectors.view(), names, run);
    finish(run, graph.graph, {{"eigenvalues", found.values}},
           fmt::format("in {} dimensions, with the eigenvalues {:.3g}\n{}", names.size(),
                       fmt::join(found.values, ", "), output));
  }

  void cluster() const {
    Run run(common);
    OutputFile& file = table_output(output, run);
    const graph::GraphFile graph = read(run);
    const graph::GraphClusters found = graph::cluster_graph(graph.graph, count, common.seed, run.executor());
    write_nodes(file, graph, {found.labels.data(), found.labels.size(), 1}, {"cluster"}, run);
    finish(run, graph.graph, {{"k", found.k}, {"normalized_cut", found.normalized_cut}},
           fmt::format("in {} clusters; normalised cut {:.4g}\n{}", found.k, found.normalized_cut, output));
  }

  /// A loop holds the rest of a node's mass.
  static void write_graph(OutputFile& file, const Graph& graph, double unit) {
    file.write(fmt::format("%%MatrixMarket matrix coordinate real symmetric\n{0} {0} {1}\n", graph.nodes(),
                           graph.nodes() + graph.edges.size() / 2));
    for (std::size_t node = 0; node < graph.nodes(); ++node) {
      const auto write = [&](std::size_t other, float weight) {
        file.write(fmt::format("{} {} {:.7g}\n", node + 1, other + 1, unit * weight));
      };
      for (const auto [to, weight] : graph[node]) {
        if (to < node) write(to, weight);
      }
      write(node, std::max(0.0F, graph.masses[node] - graph.degree(node)));
    }
  }

  void coarsen() const {
    Run run(common);
    OutputFile& file = run.output(output, {".mtx"}, {path});
    OutputFile* groups = groups_path.empty() ? nullptr : &table_output(groups_path, run);
    const graph::GraphFile graph = read(run);
    const graph::CoarseGraph coarse =
        graph::coarsen_graph(graph.graph, ratio, Random(common.seed), run.executor());
    run.executor().timed("write", [&] { write_graph(file, coarse.graph, graph.unit); });
    if (groups != nullptr) {
      std::vector<std::int32_t> numbers(coarse.owners.begin(), coarse.owners.end());
      for (std::int32_t& number : numbers) ++number;
      write_nodes(*groups, graph, {numbers.data(), numbers.size(), 1}, {"group"}, run);
    }
    double error = 0;
    for (std::size_t i = 0; i < coarse.fine_values.size(); ++i) {
      if (coarse.fine_values[i] > 0)
        error = std::max(error, std::abs(coarse.coarse_values[i] / coarse.fine_values[i] - 1));
    }
    // The scale is fitted to them, so a single one always agrees.
    const std::size_t compared = coarse.fine_values.size();
    const std::string agreement =
        compared < 2
            ? ""
            : fmt::format("; the lowest {} eigenvalues differ by at most {:.1f}%", compared, 100 * error);
    finish(run, graph.graph,
           {{"coarse_nodes", coarse.graph.nodes()},
            {"coarse_edges", coarse.graph.edges.size() / 2},
            {"scale", coarse.scale},
            {"eigenvalues", coarse.fine_values},
            {"coarse_eigenvalues", coarse.coarse_values}},
           fmt::format("became {} and {}{}\n{}", coarse.graph.nodes(), coarse.graph.edges.size() / 2,
                       agreement, output));
  }

  void declare(Command& command, const std::string& usual_output, const std::string& help) {
    command.text("GRAPH", "FILE", path,
                 "An edge list, Matrix Market or METIS file; gzipped or not; - is stdin");
    command.text("-o,--output", "FILE", output = usual_output,
                 fmt::format("{} (default {})", help, usual_output));
    declare_reading(command, reading);
    common.declare(command);
  }
};

}  // namespace

Command graph_coarsen_command() {
  const auto job = std::make_shared<GraphJob>();
  Command command{"graph coarsen",
                  "Merge nodes into a smaller graph with nearly the same lowest eigenvalues",
                  "lanewise graph coarsen examples/villages.csv --ratio 4 --groups groups.csv",
                  {},
                  [job] { job->coarsen(); }};
  command.number("--ratio", 1, job->ratio, "How many times fewer nodes (default 30)");
  command.text("--groups", "FILE", job->groups_path, "Also write the merged node that holds each one");
  job->declare(command, "coarse.mtx", "The smaller graph, as Matrix Market");
  return command;
}

Command graph_embed_command() {
  const auto job = std::make_shared<GraphJob>();
  Command command{"graph embed",
                  "Give each node coordinates, from the Laplacian's lowest eigenvectors",
                  "lanewise graph embed examples/villages.csv --dimensions 2",
                  {},
                  [job] { job->embed(); }};
  job->count = 8;
  command.count(
      "--dimensions", 1, graph::most_eigenvectors, [job](std::size_t n) { job->count = n; }, "(default 8)");
  job->declare(command, "embedding.csv", "As .csv, .tsv or .npy");
  return command;
}

Command graph_cluster_command() {
  const auto job = std::make_shared<GraphJob>();
  Command command{"graph cluster",
                  "Cut a graph into clusters with few edges between them",
                  "lanewise graph cluster examples/villages.csv -k 4",
                  {},
                  [job] { job->cluster(); }};
  job->count = 8;
  command.count(
      "-k", 1, graph::most_eigenvectors, [job](std::size_t n) { job->count = n; },
      "How many clusters (default 8)");
  job->declare(command, "labels.csv", "Each node's cluster, as .csv, .tsv or .npy");
  return command;
}

}  // namespace lanewise::cli
