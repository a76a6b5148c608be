#include "kmeans/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kmeans/assigner.hpp"
#include "kmeans/choose_k.hpp"
#include "kmeans/progress.hpp"
#include "kmeans/seeding.hpp"

namespace lanewise {
namespace {

/// Small problems get several starts, which cost nothing that a user would notice.
std::size_t starts_for(const Points& points, std::size_t k) {
  return std::clamp<std::size_t>(20'000'000 / (points.share().all * (points.columns() + 8) * k), 1, 10);
}

/// Drops empty clusters and, if asked, numbers the rest from largest to smallest.
void renumber(Clustering& clustering, bool by_size, const Share& share) {
  const std::size_t k = clustering.centers.rows();
  std::vector<std::ptrdiff_t> sizes(k);
  std::vector<std::uint32_t> firsts(k, UINT32_MAX);
  for (std::size_t row = clustering.labels.size(); row-- > 0;) {
    ++sizes[clustering.labels[row]];
    firsts[clustering.labels[row]] = share.first + row;
  }
  share.ranks->add_up(std::span(sizes)), share.ranks->keep_least(std::span(firsts));
  auto kept = all_indices(k);
  std::erase_if(kept, [&](std::uint32_t c) { return sizes[c] == 0; });
  if (by_size) std::ranges::sort(kept, {}, [&](std::uint32_t c) { return std::pair(-sizes[c], firsts[c]); });
  if (kept == all_indices(k)) return;
  std::vector<std::uint32_t> number(k, kept.size());
  for (std::uint32_t c = 0; c < kept.size(); ++c) number[kept[c]] = c;
  for (std::uint32_t& label : clustering.labels) label = number[label];
  for (std::uint32_t& label : clustering.averaged) label = number[label];
  clustering.centers = take_rows(clustering.centers, kept);
}

Clustering best_of_starts(const Points& points, const Matrix<float>& start, std::size_t k, std::size_t starts,
                          const KMeansOptions& options, Checkpoint& checkpoint, Executor& executor) {
  const KMeansBackEnd& back_end = executor.device() != nullptr ? gpu_kmeans : cpu_kmeans;
  Lloyd lloyd = executor.timed(
      "lloyd", [&] { return Lloyd(points, back_end, options.max_iterations, options.tolerance, executor); });
  KMeansProgress progress;
  Matrix<float> centers = start;
  Lloyd::Stand stand = lloyd.first_stand();
  if (checkpoint.has_state()) {
    stand = progress.resume(checkpoint, points.share(),
                            centers = Matrix<float>(start.rows() > 0 ? start.rows() : k, points.columns()));
    checkpoint.require_whole(progress.attempt < starts && stand.iterations < options.max_iterations);
    executor.note(fmt::format("Went on from iteration {} of {}.", stand.iterations, checkpoint.path()));
  }
  const auto save_if_due = [&](Lloyd::Stand now) {
    if (checkpoint.is_due(points.ranks())) progress.save(lloyd.centers(), now, points.ranks(), checkpoint);
  };
  for (std::size_t& attempt = progress.attempt; attempt < starts; ++attempt, stand = lloyd.first_stand()) {
    executor.progress("clusters", static_cast<double>(attempt + 1) / static_cast<double>(starts + 1));
    if (centers.rows() == 0) {
      centers = executor.timed("seeding", [&] {
        return seed_quickly(points, back_end, lloyd, k, Random(options.seed).stream(2 + attempt), executor);
      });
    }
    executor.timed("lloyd", [&] {
      Clustering found = lloyd.run(std::exchange(centers, {}), stand, save_if_due);
      Trace::count(found.work);
      const double inertia = starts > 1 ? points.inertia(found.centers, found.labels, executor) : 0;
      if (attempt == 0 || inertia < progress.least)
        progress.best = std::move(found), progress.least = inertia;
    });
  }
  return std::move(progress.best);
}

}  // namespace

Clustering cluster(const Points& points, Matrix<float> start, const KMeansOptions& options,
                   Executor& executor, Checkpoint checkpoint) {
  if (options.k == 0U) throw InputError("kmeans: k must be at least 1");
  if (options.starts == 0U) throw InputError("kmeans: there must be at least 1 start");
  if (options.max_iterations == 0) throw InputError("kmeans: the iteration limit must be at least 1");
  if (!(options.tolerance >= 0)) throw InputError("kmeans: the tolerance must be 0 or more");
  const bool given = start.rows() > 0;
  executor.progress("clusters", 0);
  if (!given && !options.k)
    start =
        executor.timed("choose_k", [&] { return choose_centers(points, Random(options.seed), executor); });
  const std::size_t k = options.k.value_or(start.rows()), seeded = std::min(k, points.share().all);
  const std::size_t starts = given ? 1 : options.starts.value_or(starts_for(points, seeded));
  Clustering best = best_of_starts(points, start, seeded, starts, options, checkpoint, executor);

  renumber(best, !given, points.share());
  // In a small table of whole numbers a row may lie exactly between two centres, and goes to the first.
  if (!given && starts_for(points, seeded) > 1) {
    make_assigner(points, executor)->assign(best.centers, {}, best.labels);
    renumber(best, false, points.share());
  }
  if (best.centers.rows() < k) {
    const bool exact = points.inertia(best.centers, best.labels, executor) == 0;
    executor.note(fmt::format("Only {} of the {} clusters exist{}.", best.centers.rows(), k,
                              exact ? ": the data has no more rows that differ within seven digits" : ""));
  }
  if (!best.converged)
    executor.note(fmt::format("k-means had not converged after {} iterations.", best.iterations));
  return best;
}

}  // namespace lanewise
