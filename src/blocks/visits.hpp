// What the searches for neighbours share: which queries look into which cell, and their finished lists.
#pragma once

#include "blocks/neighbor_scan.hpp"
#include "blocks/neighbors.hpp"

namespace lanewise {

constexpr std::size_t queries_per_task = 256;
/// Small cells do not grow with the rows, and a query chooses among those around its own.
constexpr std::size_t rows_a_small_cell = 160, most_small_probes = 320;

/// Its queries come from one cell, so they share most of the cells that they visit.
struct SearchTask {
  std::size_t home;
  std::span<const std::uint32_t> queries;
};

std::vector<SearchTask> search_tasks(const Groups& cells);

struct Visit {
  std::uint32_t cell;
  float mean_distance = 0;
  std::vector<std::uint32_t> visitors;
};

/// For each cell from `begin` to `end`, the centres that its rows choose from: enough for their probes, and
/// for k neighbours. None means all.
std::vector<Panels> centers_around(const CellDirectory& cells, std::size_t begin, std::size_t end,
                                   std::size_t probes, std::size_t k);

/// Near cells come first, so that the lists' bounds fall early.
std::vector<Visit> plan_visits(const Matrix<float>& points, const CellDirectory& cells, const Panels& centers,
                               std::span<const std::uint32_t> queries, std::size_t probes, std::size_t k);

/// With those that chose the cells.
std::size_t distances_of(const std::vector<Visit>& visits, const CellDirectory& cells, const Panels& centers,
                         std::size_t queries);

/// Copies a finished list of k + 1 without the query itself or, if copies crowded it out, the farthest.
void copy_without_self(const Shortlists& lists, std::size_t list, std::uint32_t self, Neighbors& out,
                       std::size_t out_row);

}  // namespace lanewise
