#include "blocks/visits.hpp"

#include "base/index_map.hpp"

namespace lanewise {

std::vector<SearchTask> search_tasks(const Groups& cells) {
  std::vector<SearchTask> tasks;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const auto rows = cells[cell];
    const std::size_t parts = ceil_div(rows.size(), 2 * queries_per_task);
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t first = rows.size() * part / parts;
      tasks.push_back({cell, rows.subspan(first, rows.size() * (part + 1) / parts - first)});
    }
  }
  return tasks;
}

std::vector<Visit> plan_visits(const Matrix<float>& points, const CellDirectory& cells, const Panels& centers,
                               std::span<const std::uint32_t> queries, std::size_t probes, std::size_t k) {
  Shortlists nearest(queries.size(), probes);
  scan_targets(points, queries, all_indices(queries.size()), centers, 0, centers.places(), nearest);
  finish(nearest);
  std::vector<Visit> visits;
  IndexMap places(2 * centers.places());
  for (const std::uint32_t cell : std::span(centers.ids(), centers.places())) {
    if (cell != Panels::empty) places.find_or_add(cell), visits.push_back({cell, 0, {}});
  }
  for (std::uint32_t q = 0; q < queries.size(); ++q) {
    std::size_t candidates = 0;
    for (std::size_t p = 0; p < probes; ++p) candidates += cells.sizes[nearest.ids[q][p]];
    if (candidates <= k) {
      // An outlier among nearly empty cells looks everywhere.
      for (Visit& visit : visits) visit.visitors.push_back(q);
      continue;
    }
    for (std::size_t p = 0; p < probes; ++p) {
      Visit& visit = visits[places.find(nearest.ids[q][p])];
      visit.visitors.push_back(q);
      visit.mean_distance += nearest.distances[q][p];
    }
  }
  std::erase_if(visits, [](const Visit& visit) { return visit.visitors.empty(); });
  for (Visit& visit : visits) visit.mean_distance /= static_cast<float>(visit.visitors.size());
  std::ranges::stable_sort(visits, {}, &Visit::mean_distance);
  return visits;
}

std::vector<Panels> centers_around(const CellDirectory& cells, std::size_t begin, std::size_t end,
                                   std::size_t probes, std::size_t k) {
  for (std::size_t count = 6 * probes + 64; 2 * count < cells.sizes.size(); count *= 4) {
    const Matrix<std::uint32_t> near = nearest_cells(cells.center_rows, cells.centers, begin, end, count);
    std::vector<Panels> around;
    for (std::size_t home = 0; home < near.rows(); ++home) {
      const std::span own(near[home], count);
      std::size_t rows = 0;
      for (const std::uint32_t cell : own) rows += cells.sizes[cell];
      if (rows > k) around.emplace_back(cells.center_rows, own);
    }
    if (around.size() == near.rows()) return around;
  }
  return {};
}

std::size_t distances_of(const std::vector<Visit>& visits, const CellDirectory& cells, const Panels& centers,
                         std::size_t queries) {
  std::size_t distances = queries * centers.places();
  for (const Visit& visit : visits) distances += visit.visitors.size() * cells.sizes[visit.cell];
  return distances;
}

void copy_without_self(const Shortlists& lists, std::size_t list, std::uint32_t self, Neighbors& out,
                       std::size_t out_row) {
  const std::uint32_t* ids = lists.ids[list];
  const float* distances = lists.distances[list];
  const std::size_t k = out.ids.columns();
  std::size_t dropped = std::find(ids, ids + k + 1, self) - ids;
  if (dropped > k) dropped = std::max_element(distances, distances + k + 1) - distances;
  std::copy_n(ids, k, out.ids[out_row]);
  std::copy_n(distances, k, out.squared_distances[out_row]);
  if (dropped == k) return;
  out.ids[out_row][dropped] = ids[k];
  out.squared_distances[out_row][dropped] = distances[k];
}

}  // namespace lanewise
