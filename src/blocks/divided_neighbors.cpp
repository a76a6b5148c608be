// All ranks know all cells' centres. Each searches its own cells first, and then each other rank's as these
// are passed round, so it never holds more than two ranks' points.
#include "blocks/divided_neighbors.hpp"

#include "blocks/probing.hpp"
#include "blocks/visits.hpp"

namespace lanewise {
namespace {

class DividedSearch {
 public:
  DividedSearch(const Matrix<float>& points, const Share& share, std::size_t k, const Random& random,
                const Executor& executor)
      : points_(points),
        share_(share),
        ranks_(*share.ranks),
        k_(k),
        executor_(executor),
        own_(make_small_cells(points, rows_a_small_cell, random.stream(0), executor)),
        all_{ranks_.gather_rows(own_.center_rows), Panels(all_.center_rows), ranks_.gather(own_.sizes)},
        first_cells_(ranks_.each(Share::of_own(own_.sizes.size(), ranks_).first)),
        tasks_(search_tasks(own_.groups)),
        visited_ranks_(tasks_.size()),
        found_{{points.rows(), k}, {points.rows(), k}} {
    first_cells_.push_back(all_.sizes.size());
    own_.members.number_from(share.first);
    const Trial trial = run_trial(random.stream(1));
    probes_ = probing::probes_needed(squared_distances(trial.points, 0, trial.rows.size(), all_.centers),
                                     all_.sizes.size(), trial.cells.values(), most_small_probes);
  }

  Neighbors run(const Random& random) {
    search(ranks_.rank(), own_.members);
    for (std::size_t step = 1; step < ranks_.count(); ++step) {
      executor_.progress("neighbours", static_cast<double>(step) / static_cast<double>(ranks_.count()));
      const std::size_t rank = (ranks_.rank() + ranks_.count() - step) % ranks_.count();
      Buffer<std::uint32_t> ids(starts_of(rank).back());
      ranks_.pass_on(step, std::as_bytes(std::span(own_.members.ids(), own_.members.places())),
                     std::as_writable_bytes(std::span(ids)));
      Panels members(points_.columns(), ids);
      ranks_.pass_on(step, std::as_bytes(own_.members.values()), std::as_writable_bytes(members.values()));
      search(rank, members);
    }
    const Trial trial = run_trial(random);
    found_.recall =
        probing::recall(trial.distances, share_.take_anywhere(found_.squared_distances, trial.rows));
    return std::move(found_);
  }

 private:
  /// Sample rows, and the cells and distances of their true neighbours.
  struct Trial {
    std::vector<std::uint32_t> rows;
    Matrix<float> points, distances;
    Matrix<std::uint32_t> cells;
  };

  Trial run_trial(const Random& random) const {
    Trial trial{random.sample(share_.all, probing::trial_queries), {}, {}, {}};
    const std::vector<std::uint32_t> queries = all_indices(trial.rows.size()), cell_of = own_.groups.keys();
    trial.points = share_.take_anywhere(points_, trial.rows);
    using Near = std::pair<float, std::uint32_t>;
    Matrix<Near> own(queries.size(), k_ + 1);
    executor_.parallel_for(queries.size(), 32, [&](std::size_t begin, std::size_t end) {
      const Shortlists lists =
          scan_all(trial.points, std::span(queries).subspan(begin, end - begin), own_.members, k_ + 1);
      for (std::size_t q = 0; q < end - begin; ++q) {
        for (std::size_t j = 0; j <= k_; ++j) {
          own[begin + q][j] = {lists.distances[q][j],
                               first_cells_[ranks_.rank()] + cell_of[lists.ids[q][j] - share_.first]};
        }
      }
    });
    const Matrix<Near> all = ranks_.gather_rows(own);
    trial.distances = {queries.size(), k_}, trial.cells = {queries.size(), k_};
    for (const std::uint32_t q : queries) {
      std::vector<Near> near;
      for (std::size_t row = q; row < all.rows(); row += queries.size())
        near.insert(near.end(), all[row], all[row + 1]);
      std::ranges::sort(near);
      // The nearest is the row itself.
      for (std::size_t j = 0; j < k_; ++j) std::tie(trial.distances[q][j], trial.cells[q][j]) = near[j + 1];
    }
    return trial;
  }

  /// As `Cells::starts`.
  std::vector<std::size_t> starts_of(std::size_t rank) const {
    std::vector<std::size_t> starts{0};
    for (std::size_t cell = first_cells_[rank]; cell < first_cells_[rank + 1]; ++cell)
      starts.push_back(starts.back() + round_up(all_.sizes[cell], Panels::width));
    return starts;
  }

  void search(std::size_t rank, const Panels& members) {
    const std::vector<std::size_t> starts = starts_of(rank);
    Trace::count(total_of(executor_.map_chunks(tasks_.size(), 1, [&](std::size_t task, std::size_t) {
      const bool is_own = rank == ranks_.rank();
      if (!is_own && !visited_ranks_[task][rank]) return Work();
      const auto queries = tasks_[task].queries;
      const std::size_t home = first_cells_[ranks_.rank()] + tasks_[task].home;
      const std::vector<Panels> around = centers_around(all_, home, home + 1, probes_, k_);
      const Panels& centers = around.empty() ? all_.centers : around[0];
      std::vector<Visit> visits = plan_visits(points_, all_, centers, queries, probes_, k_);
      visited_ranks_[task].resize(ranks_.count());
      for (const Visit& visit : visits) visited_ranks_[task][owner_of(visit.cell)] = true;
      std::erase_if(visits, [&](const Visit& visit) { return owner_of(visit.cell) != rank; });

      Shortlists lists = is_own ? Shortlists(queries.size(), k_ + 1) : lists_so_far(queries);
      for (const Visit& visit : visits) {
        const std::size_t cell = visit.cell - first_cells_[rank];
        scan_targets(points_, queries, visit.visitors, members, starts[cell], starts[cell + 1], lists);
      }
      keep(lists, queries);
      return distance_work(distances_of(visits, all_, centers, queries.size()), queries.size(),
                           points_.columns());
    })));
  }

  std::size_t owner_of(std::size_t cell) const {
    return std::ranges::upper_bound(first_cells_, cell) - first_cells_.begin() - 1;
  }

  Shortlists lists_so_far(std::span<const std::uint32_t> queries) const {
    Shortlists lists(queries.size(), k_);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const std::span distances(found_.squared_distances[queries[i]], k_);
      lists.bounds[i] = std::ranges::max(distances);
      for (std::size_t j = 0; j < k_; ++j) {
        if (found_.ids[queries[i]][j] == Panels::empty) continue;
        lists.distances[i][lists.sizes[i]] = distances[j];
        lists.ids[i][lists.sizes[i]++] = found_.ids[queries[i]][j];
      }
    }
    return lists;
  }

  /// A list may be short until the other ranks' cells have come by.
  void keep(Shortlists& lists, std::span<const std::uint32_t> queries) {
    finish(lists);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      std::fill(lists.distances[i] + lists.sizes[i], lists.distances[i] + k_ + 1, INFINITY);
      std::fill(lists.ids[i] + lists.sizes[i], lists.ids[i] + k_ + 1, Panels::empty);
      copy_without_self(lists, i, share_.first + queries[i], found_, queries[i]);
    }
  }

  const Matrix<float>& points_;
  const Share& share_;
  Ranks& ranks_;
  std::size_t k_, probes_ = 0;
  const Executor& executor_;
  Cells own_;
  CellDirectory all_;
  /// Of each rank, and the end of the last.
  Buffer<std::size_t> first_cells_;
  std::vector<SearchTask> tasks_;
  std::vector<std::vector<bool>> visited_ranks_;
  Neighbors found_;
};

}  // namespace

Neighbors divided_neighbors(const Matrix<float>& points, const Share& share, std::size_t k,
                            const Random& random, const Executor& executor) {
  executor.progress("neighbours", 0);
  return DividedSearch(points, share, k, random, executor).run(random.stream(2));
}

}  // namespace lanewise
