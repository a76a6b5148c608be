#include "tsne/resources.hpp"

#include <fmt/core.h>

#include "base/memory.hpp"

namespace lanewise {

double tsne_memory(std::size_t rows, std::size_t columns, const TsneOptions& options, bool keeps_points) {
  const auto n = static_cast<double>(rows);
  const double point =
      options.precomputed
          ? 0
          : 4.0 * static_cast<double>(std::min(columns, options.pca > 0 ? options.pca : columns));
  if (options.preview) return n * (2.1 * point + 300);
  const double k = std::min(3 * options.perplexity, n);
  // The search has the points twice, and 8 bytes a neighbour. Packing has 6 a neighbour and 4 an entry, of
  // which there are about 1.5 a neighbour; without an order, each entry has its own column too.
  const double search = 2.1 * point + 8 * k + 20;
  const double packing = (keeps_points ? point + 40 : 0) + (options.reorder ? 13.5 : 19) * k + 60;
  // The grid, and the blocks in which the matrix is packed, count only while the rows are few.
  return n * std::max(search, packing) + std::min(500 * n, 1e8);
}

void require_tsne_memory(std::size_t rows, std::size_t columns, const TsneOptions& options,
                         bool keeps_points) {
  const double needed = tsne_memory(rows, columns, options, keeps_points);
  const auto usable = static_cast<double>(usable_memory());
  if (needed <= usable) return;
  throw InputError(fmt::format(
      "t-SNE of {} rows needs about {:.2f} GB, and this process may use {:.2f}; take at most {:.0f} rows, {}",
      rows, needed / 1e9, usable / 1e9, 0.8 * static_cast<double>(rows) * usable / needed,
      options.preview ? "or fewer principal components" : "a lower perplexity, or a preview"));
}

Checkpoint open_tsne_checkpoint(const DataView& data, const TsneOptions& options, Ranks& ranks,
                                Executor& executor) {
  if (options.checkpoint.empty()) return {};
  if (options.preview) throw InputError("tsne: a preview has no checkpoints; leave out one of the two");
  const auto text = [](auto value) { return fmt::format("{}", value); };
  Fingerprint fingerprint{
      {"data", executor.timed("checkpoint", [&] { return fingerprint_of(data, executor, ranks); })},
      {"perplexity", text(options.perplexity)},
      {"pca", text(options.pca)},
      {"iterations", text(options.iterations.value_or(0))},
      {"max_iterations", text(options.max_iterations)},
      {"metric", options.precomputed                ? "precomputed"
                 : options.metric == Metric::cosine ? "cosine"
                                                    : "euclidean"},
      {"multilevel", text(options.multilevel)},
      {"seed", text(options.seed)},
      {"dimensions", text(options.dimensions)},
      {"init", options.init          ? fingerprint_of(*options.init, executor)
               : options.random_init ? "random"
                                     : "pca"},
      {"exaggeration", text(options.exaggeration)},
      {"learning_rate", text(options.learning_rate.value_or(0))}};
  return open_checkpoint("tsne", options.checkpoint, std::move(fingerprint), options.checkpoint_seconds,
                         ranks, executor);
}

}  // namespace lanewise
