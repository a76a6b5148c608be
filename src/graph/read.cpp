#include "graph/read.hpp"

#include <fmt/core.h>

#include <cmath>

#include "graph/formats.hpp"
#include "io/arrays.hpp"
#include "io/cells.hpp"
#include "io/delimited.hpp"
#include "io/encoding.hpp"
#include "io/formats.hpp"
#include "io/signature.hpp"

namespace lanewise::graph {
namespace {

/// So that a few bytes cannot ask for all memory.
constexpr std::size_t most_nodes_without_edges = 10'000'000;

ListedEdges edges_of_matrix(const Source& text, Executor& executor) {
  MarketCells matrix = read_market_cells(text, executor);
  if (matrix.rows != matrix.columns) {
    throw InputError(fmt::format("{}: this is {} x {}, but a graph's matrix is square", text.name,
                                 matrix.rows, matrix.columns));
  }
  if (std::ranges::any_of(matrix.cells, [](const ListedCell& cell) { return cell.value < 0; }))
    executor.note("The matrix has negative entries, so the weights are their absolute values.");
  return {matrix.rows, std::move(matrix.cells), {}};
}

/// SNAP's and KONECT's comments, which are no header.
std::size_t comment_lines(std::string_view text) {
  std::size_t count = 0;
  for (; text.starts_with('#') || text.starts_with('%'); ++count) take_any_line(text);
  // If all lines start so, it is the nodes' names that do.
  return text.empty() ? 0 : count;
}

/// NetworkX ends each line with the edge's attributes, such as `{'color': 'red', 'weight': np.float64(4.0)}`.
/// This leaves only the weight there, which is 1 if none is given.
std::optional<std::string> with_plain_weights(std::string_view text) {
  constexpr std::string_view key = "'weight': ";
  std::string plain;
  while (!text.empty()) {
    const std::string_view line = trim_spaces(take_any_line(text));
    const std::size_t attributes = line.find('{');
    plain += line.substr(0, attributes);
    if (attributes != line.npos && attributes > 0 && line.ends_with('}')) {
      const std::size_t found = line.find(key, attributes);
      std::string_view weight = found == line.npos ? "1" : line.substr(found + key.size());
      weight = weight.substr(0, weight.find_first_of(",)}"));
      plain += weight.substr(weight.find('(') + 1);
    } else if (!line.empty() && !line.starts_with('#')) {
      return std::nullopt;
    }
    plain += '\n';
  }
  return plain;
}

ListedEdges read_edges(Source source, FileOptions options, const ExtraReader& read_extra,
                       Executor& executor) {
  Source text;
  if (find_signature(source.bytes) == nullptr && !is_npy(source.bytes)) {
    text = as_utf8(source, options.encoding, executor);
    if (is_matrix_market(text.bytes)) return edges_of_matrix(text, executor);
    const std::string name = lower_case(source.name) + '.';
    const bool must_be_metis =
        std::ranges::any_of(std::array{".graph.", ".mgraph.", ".metis."}, [&](const char* ending) {
          return name.ends_with(ending) || name.ends_with(std::string(ending) + "gz.");
        });
    if (auto edges = read_metis(text, must_be_metis, executor)) return std::move(*edges);
    if (options.skip == 0) options.skip = comment_lines(text.bytes);
    if (std::optional<std::string> plain = with_plain_weights(text.bytes)) {
      const auto kept = std::make_shared<const std::string>(std::move(*plain));
      source = text = {source.name, *kept, kept};
      options.encoding = "UTF-8", options.header = options.header.value_or(false);
    }
  }
  const auto parse = [&] { return parse_source(source, options, executor.context(), read_extra); };
  Table table = parse();
  // Names with blanks between them look like one column of text.
  if (!options.delimiter && table.columns.size() == 1) options.delimiter = ' ', table = parse();
  if (!options.header && header_is_an_edge(table)) options.header = false, table = parse();
  for (const std::string& note : table.report.notes) executor.note(note);
  return edges_of_table(
      table,
      [&] {
        return table.first_line > 0 && !text.bytes.empty() ? read_cells_as_written(text, options, executor)
                                                           : Table();
      },
      executor);
}

}  // namespace

GraphFile read_graph(const std::string& path, const FileOptions& options, const ExtraReader& read_extra,
                     Executor& executor) {
  // Far lighter edges would vanish in float32.
  constexpr double lightest = 1e-12;
  const Source source = open_source(path, executor);
  ListedEdges listed = read_edges(source, options, read_extra, executor);
  if (listed.nodes > 2 * listed.cells.size() + most_nodes_without_edges) {
    throw InputError(fmt::format("{}: the limit is {} nodes that have no edge; correct the count",
                                 source.name, most_nodes_without_edges));
  }
  double heaviest = 0;
  for (const ListedCell& cell : listed.cells) {
    if (!std::isfinite(cell.value)) {
      throw InputError(fmt::format("{}: the weight between nodes {} and {} is {}; it must be a number",
                                   source.name, cell.row + 1, cell.column + 1, cell.value));
    }
    heaviest = std::max(heaviest, std::abs(cell.value));
  }
  std::vector<Arc> arcs;
  arcs.reserve(listed.cells.size());
  for (const auto [from, to, weight] : std::exchange(listed.cells, {})) {
    if (weight != 0)
      arcs.push_back({from, to, static_cast<float>(std::max(std::abs(weight) / heaviest, lightest))});
  }
  GraphFile file{source.name, make_graph(listed.nodes, std::move(arcs), executor), heaviest,
                 std::move(listed.names)};
  if (file.graph.edges.empty())
    throw InputError(fmt::format("{}: no edge joins two different nodes; a graph needs one", source.name));
  return file;
}

}  // namespace lanewise::graph
