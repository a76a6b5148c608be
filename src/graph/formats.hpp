// What the readers of graphs give, before it is checked.
#pragma once

#include <optional>

#include "io/source.hpp"
#include "io/sparse.hpp"

namespace lanewise::graph {

struct ListedEdges {
  std::size_t nodes = 0;
  std::vector<ListedCell> cells;
  std::vector<std::string> names;
};

/// Takes one line and its end off the text, even an empty one.
std::string_view take_any_line(std::string_view& text);

/// None if the text is something else. With `must_be`, that is an error.
std::optional<ListedEdges> read_metis(const Source& text, bool must_be, const Executor& executor);

/// `as_written` reads the table again with every column as text, if that can be done.
ListedEdges edges_of_table(const Table& table, const std::function<Table()>& as_written, Executor& executor);
/// Whether the names above the edges are themselves an edge.
bool header_is_an_edge(const Table& table);

}  // namespace lanewise::graph
