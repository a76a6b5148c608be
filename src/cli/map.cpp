#include <fmt/core.h>

#include <algorithm>

#include "cli/table_input.hpp"
#include "cli/tsne_options.hpp"
#include "io/sparse.hpp"
#include "io/write.hpp"
#include "map/details.hpp"
#include "map/figure/figure.hpp"

namespace lanewise::cli {
namespace {

void write_rows(OutputFile& file, const Table& table, const MapResult& result, Executor& executor) {
  std::vector<const Column*> columns;
  columns.reserve(table.columns.size());
  for (const Column& column : table.columns) columns.push_back(&column);
  if (is_worth_keeping_sparse(columns, table.rows)) {
    std::erase_if(columns, [](const Column* column) { return column->listed_rows.has_value(); });
    executor.note("--table leaves out the sparse columns, whose zeros would fill the disk.");
  }
  const float* xy = result.layout.positions.data();
  const std::array<std::pair<std::string, MatrixView>, 3> values{
      {{"x", {xy, table.rows, 1, 2}},
       {"y", {xy + 1, table.rows, 1, 2}},
       {"cluster", {result.clusters.data(), table.rows, 1}}}};
  std::array<Column, 3> added;
  for (std::size_t i = 0; i < added.size(); ++i) {
    added[i].name = unused_name(table, values[i].first);
    added[i].numbers = values[i].second;
    columns.push_back(&added[i]);
    if (added[i].name != values[i].first) {
      executor.note(
          fmt::format("The table has its own '{}', so the map's is '{}'.", values[i].first, added[i].name));
    }
  }
  write_delimited(file, columns, table.rows, executor);
}

Json map_keys(const Table& table, const MapResult& result) {
  Json keys = {{"rows", table.rows},
               {"k", result.rules.size()},
               {"inertia", result.inertia},
               {"iterations", result.layout.iterations},
               {"stop_reason", result.layout.stop_reason},
               {"kl_divergence", result.layout.kl_divergence},
               {"neighbors_kept", result.neighbors_kept},
               {"has_real_clusters", result.has_real_clusters}};
  const std::vector<std::size_t> sizes = cluster_sizes(result);
  for (const Rule& rule : result.rules) {
    keys["rules"].push_back({{"cluster", rule.cluster},
                             {"name", rule.name},
                             {"rows", sizes[rule.cluster]},
                             {"text", rule.text},
                             {"precision", rule.precision},
                             {"recall", rule.recall},
                             {"held_out", rule.held_out},
                             {"stability", rule.stability}});
  }
  if (result.adjusted_rand) keys["adjusted_rand"] = *result.adjusted_rand;
  return keys;
}

std::string map_summary(const Table& table, const MapResult& result) {
  std::string text = "cluster     rows stability precision recall  name and rule\n";
  const std::vector<std::size_t> sizes = cluster_sizes(result);
  for (const Rule& rule : result.rules) {
    text += fmt::format("{:>7} {:>8} {:>9.2f} {:>9.2f} {:>6.2f}  {}\n{:47}{}\n", rule.cluster,
                        sizes[rule.cluster], rule.stability, rule.precision, rule.recall, rule.name, "",
                        rule.text);
  }
  text +=
      fmt::format("The map keeps {:.0f}% of each row's nearest neighbours.\n", 100 * result.neighbors_kept);
  if (result.adjusted_rand && result.label) {
    text += fmt::format("Adjusted Rand index against {}: {:.2f}\n", table.columns[*result.label].name,
                        *result.adjusted_rand);
  }
  return text;
}

struct Map {
  CommonOptions common;
  TableInput input;
  std::string output = "map.html";
  std::string table_path;
  std::string figure_path;

  void operator()() {
    Run run(common);
    std::vector<std::string> inputs = input.paths();
    inputs.push_back(input.options.tsne.checkpoint);
    OutputFile& page = run.output(output, {".html", ".htm"}, inputs);
    OutputFile* rows = table_path.empty() ? nullptr : &run.output(table_path, {".csv", ".tsv"}, inputs);
    OutputFile* figure = figure_path.empty() ? nullptr : &run.output(figure_path, {".png"}, inputs);
    input.options.tsne.seed = common.seed;
    const Table table = input.read(run);
    announce_memory(table.rows, table.columns.size(), input.options.tsne, true, run);
    const MapResult result = map(table, input.options, run.context());
    run.absorb(result.report);
    run.executor().timed("write", [&] {
      page.write(map_page(table, result, run.context()));
      if (rows != nullptr) write_rows(*rows, table, result, run.executor());
      if (figure != nullptr) figure->write(draw_figure(figure_source(table, result), result, run.executor()));
    });

    if (!result.has_real_clusters && !common.quiet)
      fmt::print(stderr, "warning: No real clusters were found. {}\n", doubt_about_clusters(result));
    run.finish(map_keys(table, result), map_summary(table, result) + output + "\n");
  }
};

}  // namespace

Command map_command() {
  const auto job = std::make_shared<Map>();
  Command command{"map",
                  "Turn a table into a page with a t-SNE map, clusters and their rules",
                  "lanewise map examples/garden.csv --label kind -o map.html",
                  {},
                  [job] { (*job)(); }};
  command.text("-o,--output", "FILE", job->output, "The page (default map.html)");
  command.count_or_auto("-k", job->input.options.k, "How many clusters (default auto)");
  command.text("--table", "FILE", job->table_path,
               "Also write the rows with x, y and cluster added, as .csv or .tsv");
  command.text("--png", "FILE", job->figure_path, "Also write a figure with a legend");
  command.flag("--graph", job->input.is_graph, "The file is a graph, as for `lanewise graph`; map its nodes");
  job->input.declare(command);
  declare_tsne_options(command, job->input.options.tsne);
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
