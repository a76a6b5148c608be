// A table with a row for each edge: two columns of nodes, and perhaps one of weights.
#include <fmt/core.h>

#include <cmath>
#include <unordered_map>

#include "base/view.hpp"
#include "graph/formats.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/gather.hpp"
#include "io/match.hpp"
#include "io/summary.hpp"
#include "io/transpose.hpp"

namespace lanewise::graph {
namespace {

const Column* column_called(const Table& table, std::initializer_list<std::string_view> names) {
  const auto found = std::ranges::find_if(table.columns, [&](const Column& column) {
    return std::ranges::count(names, lower_case(column.name)) > 0;
  });
  return found == table.columns.end() ? nullptr : &*found;
}

/// As pandas and R save them, in a first column with no name.
bool has_row_names(const Table& table) {
  return table.columns.size() > 2 && is_unnamed(table.columns[0].name) && !is_unnamed(table.columns[1].name);
}

std::array<const Column*, 2> end_columns(const Table& table) {
  if (table.columns.size() < 2 || table.rows == 0) {
    throw InputError(
        fmt::format("{}: an edge list needs a row for each edge, with its two nodes; a Matrix Market or "
                    "METIS file will do too",
                    table.source));
  }
  const std::array named{column_called(table, {"source", "from", "src"}),
                         column_called(table, {"target", "to", "dst"})};
  if (named[0] != nullptr && named[1] != nullptr) return named;
  const std::size_t first = has_row_names(table) ? 1 : 0;
  return {&table.columns[first], &table.columns[first + 1]};
}

/// Whether reading has kept each name apart. It would take 1.10 for 1.1, and 301a or NA for a gap.
bool kept_names(const Table& table, const Column& column) {
  if (column.type != ColumnType::number) {
    return std::ranges::count(column.codes, Column::missing_code) + std::ranges::count(column.cells, "") == 0;
  }
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double value = number_at(column, row);
    if (value != std::floor(value) || std::abs(value) > 0x1p53) return false;
  }
  return true;
}

/// Its columns are those from `first` on.
ListedEdges edges_of_square(const Table& table, std::size_t first, Executor& executor) {
  executor.note("Took the square table as the matrix of the edges' weights.");
  ListedEdges found{table.rows, {}, {}};
  for (std::uint32_t c = 0; c < table.rows; ++c) {
    const Column& column = table.columns[first + c];
    require_numbers(table, column);
    if (first > 0) found.names.push_back(column.name);
    for (std::uint32_t row = 0; row < table.rows; ++row) {
      // In a matrix with names, as typed by hand, an empty cell is no edge.
      if (const double weight = number_at(column, row); weight != 0 && !(first > 0 && std::isnan(weight)))
        found.cells.push_back({row, c, weight});
    }
  }
  return found;
}

/// Whether the first column repeats the names of the others.
bool is_named_square(const Table& table) {
  if (table.rows < 3 || table.columns.size() != table.rows + 1) return false;
  for (std::size_t row = 0; row < table.rows; ++row) {
    if (cell_text(table.columns[0], row) != table.columns[row + 1].name) return false;
  }
  return true;
}

/// An array that is no list of rows: a square one holds weights, and one of two rows the edges' ends.
std::optional<ListedEdges> edges_of_array(const Table& table, Executor& executor) {
  const std::size_t columns = table.columns.size();
  if (!table.matrix || table.matrix->columns != columns || columns <= 3 || !is_unnamed(table.columns[1].name))
    return std::nullopt;
  if (table.rows == 2)
    return edges_of_table(
        transposed(table, "name", executor), [] { return Table(); }, executor);
  if (table.rows != columns) return std::nullopt;
  return edges_of_square(table, 0, executor);
}

/// Gives each end its node: numbers in their order, and names in that of their first use.
std::vector<std::uint32_t> number_nodes(const Table& table, std::array<const Column*, 2> ends,
                                        std::vector<std::string>& names) {
  std::vector<std::uint32_t> nodes(2 * table.rows);
  const auto text_of = [&](std::size_t i) {
    std::string text = cell_text(*ends[i % 2], i / 2);
    if (!text.empty()) return text;
    throw InputError(fmt::format("{}: data row {} lacks a node in column '{}'; fill it in, or remove the row",
                                 table.source, i / 2 + 1, excerpt(ends[i % 2]->name)));
  };
  if (ends[0]->type != ColumnType::number || ends[1]->type != ColumnType::number) {
    std::unordered_map<std::string, std::uint32_t> known;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const auto [found, is_new] = known.try_emplace(text_of(i), names.size());
      if (is_new) names.push_back(found->first);
      nodes[i] = found->second;
    }
    return nodes;
  }
  std::vector<std::pair<double, std::size_t>> sorted(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    sorted[i] = {number_at(*ends[i % 2], i / 2), i};
    if (std::isnan(sorted[i].first)) text_of(i);
  }
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i == 0 || sorted[i].first != sorted[i - 1].first) names.push_back(text_of(sorted[i].second));
    nodes[sorted[i].second] = names.size() - 1;
  }
  return nodes;
}

}  // namespace

bool header_is_an_edge(const Table& table) {
  if (table.columns.size() < 2 || is_unnamed(table.columns[1].name) || is_named_square(table)) return false;
  if (parse_whole<double>(table.columns[0].name) && parse_whole<double>(table.columns[1].name)) return true;
  for (std::size_t i = 0; i < 2 * table.rows; ++i) {
    const Column& column = table.columns[i % 2];
    if (column.type == ColumnType::number) return false;
    const std::string name = cell_text(column, i / 2);
    if (name == table.columns[0].name || name == table.columns[1].name) return true;
  }
  return false;
}

ListedEdges edges_of_table(const Table& table, const std::function<Table()>& as_written, Executor& executor) {
  if (is_named_square(table)) return edges_of_square(table, 1, executor);
  if (auto edges = edges_of_array(table, executor)) return std::move(*edges);
  const std::array ends = end_columns(table);
  const std::size_t columns = table.columns.size() - (has_row_names(table) ? 1 : 0);
  const Table cells = !kept_names(table, *ends[0]) || !kept_names(table, *ends[1]) ? as_written() : Table();
  const bool has_cells = cells.rows == table.rows;
  const Column* weights = column_called(table, {"weight", "weights", "value"});
  if (weights == nullptr && columns == 3 && ends[1] + 1 == &table.columns.back() &&
      table.columns.back().type == ColumnType::number) {
    weights = &table.columns.back();
    executor.note(fmt::format("Took '{}' as the edges' weights.", excerpt(weights->name)));
  }
  if (columns > (weights != nullptr ? 3 : 2)) {
    executor.note(
        fmt::format("Took the edges from '{}' and '{}'; a column of weights must be named 'weight'.",
                    excerpt(ends[0]->name), excerpt(ends[1]->name)));
  }
  if (weights != nullptr) require_numbers(table, *weights);
  ListedEdges found;
  const std::vector<std::uint32_t> nodes =
      number_nodes(table, has_cells ? end_columns(cells) : ends, found.names);
  found.nodes = found.names.size();
  for (std::size_t row = 0; row < table.rows; ++row) {
    const double weight = weights != nullptr ? number_at(*weights, row) : 1;
    if (!(weight >= 0 && std::isfinite(weight))) {
      throw InputError(fmt::format("{}: the weight in data row {} is {}; it must be a number, 0 or more",
                                   table.source, row + 1,
                                   std::isnan(weight) ? "missing" : fmt::format("{}", weight)));
    }
    found.cells.push_back({nodes[2 * row], nodes[2 * row + 1], weight});
  }
  return found;
}

}  // namespace lanewise::graph
