#include "kmeans/progress.hpp"

#include <fmt/core.h>

#include <cmath>

namespace lanewise {

void KMeansProgress::save(const Matrix<float>& centers, Lloyd::Stand stand, Ranks& ranks,
                          Checkpoint& checkpoint) const {
  const Buffer<std::uint32_t> labels = ranks.gather_at_first(best.labels),
                              averaged = ranks.gather_at_first(best.averaged);
  if (!ranks.is_first()) return;
  const std::vector<std::uint64_t> counts{attempt, stand.iterations, best.iterations,
                                          best.converged ? 1U : 0U};
  const std::vector measures{stand.scale, least};
  checkpoint.save({{"counts", tensor_of(counts)},
                   {"measures", tensor_of(measures)},
                   {"centers", tensor_of(centers.values())},
                   {"best_centers", tensor_of(best.centers.values())},
                   {"best_labels", tensor_of(labels)},
                   {"best_averaged", tensor_of(averaged)}});
}

Lloyd::Stand KMeansProgress::resume(const Checkpoint& checkpoint, const Share& share,
                                    Matrix<float>& centers) {
  const auto counts = checkpoint.values<std::uint64_t>("counts");
  const auto measures = checkpoint.values<double>("measures");
  checkpoint.require_whole(counts.size() == 4 && measures.size() == 2);
  const auto read_centers = [&](const std::string& name, Matrix<float>& out) {
    checkpoint.read(name, out.values());
    checkpoint.require_whole(
        std::ranges::all_of(out.values(), [](float value) { return std::isfinite(value); }));
  };
  const auto read_labels = [&](const std::string& name, Buffer<std::uint32_t>& out) {
    const auto all = checkpoint.values<std::uint32_t>(name);
    checkpoint.require_whole(all.size() == share.all && std::ranges::max(all) < centers.rows());
    out.assign(&all[share.first], all.data() + share.first + share.count);
  };
  read_centers("centers", centers);
  attempt = counts[0], best.iterations = counts[2], best.converged = counts[3] != 0, least = measures[1];
  if (attempt > 0) {
    read_centers("best_centers", best.centers = centers);
    read_labels("best_labels", best.labels);
    read_labels("best_averaged", best.averaged);
  }
  return {counts[1], measures[0]};
}

Checkpoint open_kmeans_checkpoint(const DataView& data, const KMeansOptions& options, Ranks& ranks,
                                  Executor& executor) {
  if (options.checkpoint.empty()) return {};
  const auto text = [](auto value) { return fmt::format("{}", value); };
  Fingerprint fingerprint{
      {"data", executor.timed("checkpoint", [&] { return fingerprint_of(data, executor, ranks); })},
      {"k", text(options.k.value_or(0))},
      {"init", options.init ? fingerprint_of(*options.init, executor) : ""},
      {"max_iterations", text(options.max_iterations)},
      {"tolerance", text(options.tolerance)},
      {"seed", text(options.seed)},
      {"starts", text(options.starts.value_or(0))},
      {"metric", options.metric == Metric::cosine ? "cosine" : "euclidean"},
      {"weights", text(extend_crc(0, tensor_of(options.weights).bytes))}};
  return open_checkpoint("kmeans", options.checkpoint, std::move(fingerprint), options.checkpoint_seconds,
                         ranks, executor);
}

}  // namespace lanewise
