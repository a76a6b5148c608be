#include <algorithm>

#include "align/batch.hpp"

namespace lanewise::align {

void score_on_cpu(std::span<const Job> jobs, const Executor& executor, const CellsDone& done) {
  // A task repays its buffers, and a slice its wait for the slowest thread.
  constexpr double task_cells = 3e7, slice_cells_a_thread = 2e10;
  constexpr std::size_t slice_tasks_a_thread = 8;
  std::vector<Job> tasks;
  double cells = 0;
  const auto run_slice = [&] {
    Trace::count(total_of(executor.map_chunks(
        tasks.size(), 1, [&](std::size_t i, std::size_t) { return score_job(tasks[i], executor); })));
    tasks.clear();
    done(std::exchange(cells, 0));
  };
  const auto threads = static_cast<std::size_t>(executor.threads());
  for (const Job& job : jobs) {
    const std::size_t most =
        round_up(static_cast<std::size_t>(task_cells / job.cells_a_shuffle()) + 1, group_shuffles);
    for (std::size_t at = 0; at < job.scores.size(); at += most) {
      const std::size_t count = std::min(most, job.scores.size() - at);
      tasks.push_back({job.query, job.subject, job.first + at, job.scores.subspan(at, count)});
      cells += job.cells_a_shuffle() * static_cast<double>(count);
      if (tasks.size() % (slice_tasks_a_thread * threads) == 0 && cells >= slice_cells_a_thread * threads)
        run_slice();
    }
  }
  run_slice();
}

}  // namespace lanewise::align
