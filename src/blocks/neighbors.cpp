#include "blocks/neighbors.hpp"

#include <algorithm>
#include <map>

#include "blocks/probing.hpp"
#include "blocks/visits.hpp"

namespace lanewise {
namespace {

constexpr std::size_t rows_for_small_cells = 160'000;

Neighbors search_all(const Matrix<float>& points, const Panels& targets,
                     std::span<const std::uint32_t> queries, std::size_t k, const Executor& executor) {
  Neighbors found{{queries.size(), k}, {queries.size(), k}};
  executor.parallel_for(queries.size(), 32, [&](std::size_t begin, std::size_t end) {
    const auto mine = queries.subspan(begin, end - begin);
    const Shortlists lists = scan_all(points, mine, targets, k + 1);
    for (std::size_t i = 0; i < mine.size(); ++i) copy_without_self(lists, i, mine[i], found, begin + i);
  });
  return found;
}

std::size_t probes_needed(const Matrix<float>& points, const Cells& cells, std::size_t k, std::size_t most,
                          const Random& random, const Executor& executor) {
  const auto queries = random.sample(points.rows(), probing::trial_queries);
  Matrix<std::uint32_t> true_cells = search_all(points, cells.members, queries, k, executor).ids;
  const std::vector<std::uint32_t> cell_of = cells.groups.keys();
  for (std::uint32_t& row : true_cells.values()) row = cell_of[row];
  return probing::probes_needed(
      squared_distances(take_rows(points, queries), 0, queries.size(), cells.centers), cells.groups.size(),
      true_cells.values(), most);
}

void copy_nearest_first(const Shortlists& lists, std::size_t list, Neighbors& out, std::size_t out_row) {
  std::vector<std::pair<float, std::uint32_t>> entries(lists.keep);
  for (std::size_t j = 0; j < lists.keep; ++j) entries[j] = {lists.distances[list][j], lists.ids[list][j]};
  std::ranges::sort(entries);
  for (std::size_t j = 0; j < lists.keep; ++j)
    std::tie(out.squared_distances[out_row][j], out.ids[out_row][j]) = entries[j];
}

using Pool = std::span<const SearchTask>;

std::vector<Pool> pools_of(std::span<const SearchTask> tasks, std::size_t rows) {
  // Enough pools for many threads, whose lists then stay small beside the result.
  const std::size_t rows_a_pool = std::min<std::size_t>(rows / 256, 4096);
  std::vector<Pool> pools;
  for (; !tasks.empty(); tasks = tasks.subspan(pools.back().size())) {
    std::size_t count = 0;
    for (std::size_t taken = 0; count < tasks.size() && taken <= rows_a_pool; ++count)
      taken += tasks[count].queries.size();
    pools.push_back(tasks.first(count));
  }
  return pools;
}

/// A visit by a few queries would wait for its cell to come from memory. So those of all the pool's tasks,
/// whose homes lie in one region, are put off and made together.
Work search_pool(const Matrix<float>& points, const Cells& cells, Pool pool, std::size_t probes,
                 Neighbors& found) {
  constexpr std::size_t enough_visitors = 48;
  const std::size_t k = found.ids.columns(), first_home = pool.front().home;
  std::vector<std::uint32_t> rows;
  for (const SearchTask& task : pool) rows.insert(rows.end(), task.queries.begin(), task.queries.end());
  const Matrix<float> own = take_rows(points, rows);
  const std::vector<std::uint32_t> queries = all_indices(rows.size());
  Shortlists lists(rows.size(), k + 1);
  const auto scan = [&](std::size_t cell, std::span<const std::uint32_t> visitors) {
    scan_targets(own, queries, visitors, cells.members, cells.starts[cell], cells.starts[cell + 1], lists);
  };

  const std::vector<Panels> around = points.rows() >= rows_for_small_cells
                                         ? centers_around(cells, first_home, pool.back().home + 1, probes, k)
                                         : std::vector<Panels>();
  std::map<std::uint32_t, std::vector<std::uint32_t>> put_off;
  std::size_t first = 0, distances = 0;
  for (const SearchTask& task : pool) {
    const Panels& centers = around.empty() ? cells.centers : around[task.home - first_home];
    const std::size_t count = task.queries.size();
    std::vector<Visit> visits =
        plan_visits(own, cells, centers, std::span(queries).subspan(first, count), probes, k);
    distances += distances_of(visits, cells, centers, count);
    for (Visit& visit : visits) {
      for (std::uint32_t& visitor : visit.visitors) visitor += first;
      if (visit.visitors.size() >= std::min(enough_visitors, count)) {
        scan(visit.cell, visit.visitors);
      } else {
        std::ranges::copy(visit.visitors, std::back_inserter(put_off[visit.cell]));
      }
    }
    first += count;
  }
  for (const auto& [cell, visitors] : put_off) scan(cell, visitors);
  finish(lists);
  for (std::size_t i = 0; i < rows.size(); ++i) copy_without_self(lists, i, rows[i], found, rows[i]);
  return distance_work(distances, rows.size(), points.columns());
}

}  // namespace

Neighbors exact_neighbors(const Matrix<float>& points, std::span<const std::uint32_t> queries, std::size_t k,
                          const Executor& executor) {
  return search_all(points, Panels(points), queries, k, executor);
}

Neighbors approximate_neighbors(const Matrix<float>& points, std::size_t k, const Random& random,
                                const Executor& executor, std::optional<std::size_t> given_probes) {
  const std::size_t n = points.rows();
  const bool has_small_cells = n >= rows_for_small_cells;
  executor.progress("neighbours", 0);
  const Cells cells = has_small_cells
                          ? make_small_cells(points, rows_a_small_cell, random.stream(0), executor)
                          : make_cells(points, probing::cell_count(n), random.stream(0), executor);
  const std::size_t most_probes = has_small_cells ? most_small_probes : probing::most_probes;
  const std::size_t probes = given_probes
                                 ? std::min(*given_probes, cells.groups.size())
                                 : probes_needed(points, cells, k, most_probes, random.stream(1), executor);

  const std::vector<SearchTask> tasks = search_tasks(cells.groups);
  const std::vector<Pool> pools = pools_of(tasks, n);
  Neighbors found{{n, k}, {n, k}};
  const std::size_t wave = 16 * static_cast<std::size_t>(executor.threads());
  for (std::size_t done = 0; done < pools.size(); done += wave) {
    executor.progress("neighbours", static_cast<double>(done) / static_cast<double>(pools.size()));
    Trace::count(total_of(
        executor.map_chunks(std::min(wave, pools.size() - done), 1, [&](std::size_t pool, std::size_t) {
          return search_pool(points, cells, pools[done + pool], probes, found);
        })));
  }
  Trace::count(distance_work(2 * probing::trial_queries * n, n, points.columns()));
  const auto trial = random.stream(2).sample(n, probing::trial_queries);
  found.recall = probing::recall(search_all(points, cells.members, trial, k, executor).squared_distances,
                                 take_rows(found.squared_distances, trial));
  return found;
}

Neighbors find_neighbors(const Matrix<float>& points, std::size_t k, const Random& random,
                         const Executor& executor) {
  if (probing::is_worthwhile(points.rows(), k)) return approximate_neighbors(points, k, random, executor);
  Trace::count(distance_work(points.rows() * points.rows(), points.rows(), points.columns()));
  return exact_neighbors(points, all_indices(points.rows()), k, executor);
}

NeighborIndex::NeighborIndex(const Matrix<float>& points, std::size_t k, const Random& random,
                             const Executor& executor)
    : k_(k) {
  const bool approximate = probing::is_worthwhile(points.rows(), k);
  cells_ =
      make_cells(points, approximate ? probing::cell_count(points.rows()) : 1, random.stream(0), executor);
  if (approximate)
    probes_ = probes_needed(points, cells_, k, probing::most_probes, random.stream(1), executor);
}

Neighbors NeighborIndex::search(const Matrix<float>& queries, const Executor& executor) const {
  const Nearest home = find_nearest(queries, cells_.centers, executor);
  const Groups by_home(home.place, cells_.groups.size());
  const auto tasks = by_home.runs(queries_per_task);
  const std::size_t stretch = round_up(ceil_div(4096, queries.columns()), Panels::width);
  Neighbors found{{queries.rows(), k_}, {queries.rows(), k_}};
  const auto parts = executor.map_chunks(tasks.size(), 1, [&](std::size_t task, std::size_t) {
    const auto mine = tasks[task];
    std::vector<Visit> visits = plan_visits(queries, cells_, cells_.centers, mine, probes_, k_);
    // The order decides among equally near points, so it must not follow from the task's other queries.
    std::ranges::sort(visits, {}, [&](const Visit& visit) {
      return std::pair(visit.cell != home.place[mine[0]], visit.cell);
    });
    Shortlists lists(mine.size(), k_);
    for (const Visit& visit : visits) {
      const std::size_t end = cells_.starts[visit.cell + 1];
      for (std::size_t place = cells_.starts[visit.cell]; place < end; place += stretch)
        scan_targets(queries, mine, visit.visitors, cells_.members, place, std::min(place + stretch, end),
                     lists);
    }
    finish(lists);
    for (std::size_t i = 0; i < mine.size(); ++i) copy_nearest_first(lists, i, found, mine[i]);
    return distance_work(distances_of(visits, cells_, cells_.centers, mine.size()), mine.size(),
                         queries.columns());
  });
  Trace::count(total_of(parts));
  return found;
}

}  // namespace lanewise
