// METIS's graph file: "nodes edges [format [constraints]]", then a line for each node with its neighbours.
// The format's three digits say whether there are node sizes, node weights and edge weights.
#include <fmt/core.h>

#include "base/indices.hpp"
#include "base/random.hpp"
#include "graph/formats.hpp"
#include "io/lines.hpp"

namespace lanewise::graph {
namespace {

/// An empty line is a node with no neighbour, so it counts.
std::string_view take_metis_line(std::string_view& text) {
  for (;;) {
    const std::string_view line = take_any_line(text);
    if (!line.starts_with('%')) return line;
  }
}

struct MetisFault {
  std::string_view line;
  std::string cause;
};

std::optional<MetisFault> parse_metis(std::string_view text, ListedEdges& found, const Executor& executor) {
  std::string_view header = take_line(text);
  while (header.starts_with('%')) header = take_line(text);
  take_metis_line(text);
  std::vector<std::size_t> sizes;
  for (std::string_view rest = header, field; !(field = take_field(rest)).empty() && sizes.size() < 5;)
    sizes.push_back(parse_whole<std::size_t>(field).value_or(SIZE_MAX));
  if (sizes.size() < 2 || sizes.size() > 4 || sizes[0] == 0 || sizes[0] > max_rows || sizes[1] == SIZE_MAX)
    return MetisFault{header, "a METIS file starts with its numbers of nodes and edges"};
  sizes.resize(4);
  const std::size_t format = sizes[2];
  if (format > 111 || format % 10 > 1 || format / 10 % 10 > 1 || sizes[3] > max_columns)
    return MetisFault{header, "the format must be up to three digits that are 0 or 1"};
  const std::size_t skipped = format / 100 + format / 10 % 10 * std::max<std::size_t>(sizes[3], 1);

  found.nodes = sizes[0];
  for (std::uint32_t node = 0; node < found.nodes && !text.empty(); ++node) {
    if (node % 65'536 == 0) executor.check_cancelled();
    const std::string_view line = take_metis_line(text);
    std::string_view rest = line;
    for (std::size_t i = 0; i < skipped && !rest.empty(); ++i) take_field(rest);
    for (std::string_view field; !(field = take_field(rest)).empty();) {
      const std::size_t other = parse_whole<std::size_t>(field).value_or(0);
      const std::optional<double> weight = format % 10 == 1 ? parse_signed(take_field(rest)) : 1;
      if (other - 1 >= found.nodes)
        return MetisFault{line, fmt::format("'{}' is not a node from 1 to {}", excerpt(field), found.nodes)};
      if (!weight) return MetisFault{line, "each neighbour needs a weight after it"};
      found.cells.push_back({node, static_cast<std::uint32_t>(other - 1), *weight});
    }
  }
  std::string_view extra = take_line(text);
  while (extra.starts_with('%')) extra = take_line(text);
  if (!extra.empty())
    return MetisFault{extra, fmt::format("there are more lines than the {} nodes", found.nodes)};
  // By chance, a short edge list can have the right counts; it is not listed from both ends.
  std::uint64_t balance = 0;
  for (const ListedCell& cell : found.cells) {
    balance += mix_bits(std::uint64_t{cell.row} << 32 | cell.column) -
               mix_bits(std::uint64_t{cell.column} << 32 | cell.row);
  }
  if (found.cells.size() == 2 * sizes[1] && balance == 0 && !found.cells.empty()) return std::nullopt;
  return MetisFault{header,
                    fmt::format("this promises {} edges, each listed at both its ends, but the lists have {} "
                                "entries{}; if the file is cut off, copy it again",
                                sizes[1], found.cells.size(), balance == 0 ? "" : " that do not pair up")};
}

}  // namespace

std::string_view take_any_line(std::string_view& text) {
  const std::string_view line = take_run(text, [](char c) { return !is_line_end(c); });
  if (!take_prefix(text, "\r\n") && !text.empty()) text.remove_prefix(1);
  return line;
}

std::optional<ListedEdges> read_metis(const Source& text, bool must_be, const Executor& executor) {
  ListedEdges found;
  const std::optional<MetisFault> fault = parse_metis(text.bytes, found, executor);
  if (!fault) return found;
  if (must_be) refuse_line(text, fault->line, fault->cause);
  return std::nullopt;
}

}  // namespace lanewise::graph
