#include "cli/tsne_options.hpp"

#include <fmt/core.h>

#include "base/memory.hpp"
#include "tsne/resources.hpp"

namespace lanewise::cli {

void declare_tsne_options(Command& command, TsneOptions& options, bool takes_distances) {
  command.number("--perplexity", 1, options.perplexity,
                 "About how many neighbours each row attends to (default 30)");
  command.count(
      "--pca", 0, SIZE_MAX, [&options](std::size_t n) { options.pca = n; },
      "Principal components to use; 0 keeps every column (default 50)");
  command.count_or_auto("--iterations", options.iterations, "auto stops when the map has settled (default)");
  command.choice(
      "--reorder", {"auto", "none"}, [&options](std::size_t i) { options.reorder = i == 0; },
      "Renumber rows so that neighbours lie together, for speed (default auto)");
  command.choice(
      "--multilevel", {"auto", "none"}, [&options](std::size_t i) { options.multilevel = i == 0; },
      "Start a large map from one of merged rows, for speed (default auto)");
  command.flag("--preview", options.preview, "A quick, rough map of a large table");
  declare_checkpoint(command, options.checkpoint, options.checkpoint_seconds);
  std::vector<std::string> metrics{"euclidean", "cosine"};
  if (takes_distances) metrics.emplace_back("precomputed");
  command.choice(
      "--metric", metrics,
      [&options](std::size_t i) {
        options.metric = i == 1 ? Metric::cosine : Metric::euclidean;
        options.precomputed = i == 2;
      },
      "What makes rows alike (default euclidean)");
}

void announce_memory(std::size_t rows, std::size_t columns, const TsneOptions& options, bool keeps_points,
                     Run& run) {
  const double bytes = tsne_memory(rows, columns, options, keeps_points);
  if (bytes < 1e9 || bytes > static_cast<double>(usable_memory())) return;
  run.note(fmt::format("On the CPU {} takes about {:.1f} GB beside the table.",
                       run.ranks().is_alone() ? "this" : "each rank", bytes / 1e9));
}

}  // namespace lanewise::cli
