#include "lanewise/map.hpp"

#include <fmt/core.h>

#include "blocks/pca.hpp"
#include "gpu/choose.hpp"
#include "io/column_names.hpp"
#include "kmeans/cluster.hpp"
#include "map/details.hpp"
#include "map/labels.hpp"
#include "map/landmarks.hpp"
#include "map/names.hpp"
#include "map/prepare.hpp"
#include "map/recall.hpp"
#include "map/rules.hpp"
#include "map/separation.hpp"
#include "map/stability.hpp"
#include "tsne/embed.hpp"
#include "tsne/resources.hpp"

namespace lanewise {
namespace {

void judge_map(const Matrix<float>& points, const Embedding& embedding, const Matrix<float>& centers,
               const Groups& clusters, const Random& random, MapResult& result, MapDetails& details,
               Executor& executor) {
  executor.progress("trust", 0);
  Recall recall = measure_recall(embedding, executor);
  result.neighbors_kept = recall.share;
  details.neighbors = std::move(recall.neighbors);
  details.neighbors_kept = std::move(recall.kept);
  const auto stability = measure_stability(points, clusters, random.stream(102), executor);
  for (Rule& rule : result.rules) rule.stability = stability[rule.cluster];
  result.has_real_clusters =
      separation_evidence(points, embedding.distinct, random.stream(103), executor) >= evidence_of_clusters ||
      has_remote_cluster(points, centers, clusters, executor);
}

MapResult make_map(const Table& table, const MapOptions& options, Executor& executor) {
  for (const std::string& note : table.report.notes) executor.note(note);
  const Features features = executor.timed("prepare", [&] { return prepare(table, options, executor); });
  Checkpoint checkpoint = open_tsne_checkpoint(features.matrix, options.tsne, Ranks::alone(), executor);
  double scale = 1;
  const Matrix<float> points = executor.timed("pca", [&] {
    executor.progress("components", 0);
    const NormalizedRows rows(features.matrix, options.tsne.metric == Metric::cosine, executor);
    scale = rows.scale();
    return reduce_columns(rows, options.tsne.pca, executor);
  });
  if (points.columns() < features.matrix.columns()) {
    executor.note(fmt::format("Clustered and mapped the first {} principal components of {} columns.",
                              points.columns(), features.matrix.columns()));
  }

  // Clusters come from the data, not from the map, so their agreement with the picture is evidence.
  KMeansOptions kmeans_options;
  kmeans_options.k = options.k;
  kmeans_options.seed = options.tsne.seed;
  const Clustering clustering = cluster(Points(points), {}, kmeans_options, executor);

  MapResult result;
  result.clusters.assign(clustering.labels.begin(), clustering.labels.end());
  result.inertia = Points(points).inertia(clustering.centers, clustering.labels, executor) / scale / scale;
  Embedding embedding = embed(points, options.tsne, MapDetails::most_neighbors, checkpoint, executor);
  const Groups clusters(clustering.labels, clustering.centers.rows());
  const Random random(options.tsne.seed);
  if (!options.label.empty()) {
    result.label = find_column(table, options.label, "--label");
    result.adjusted_rand = agreement_with(table.columns[*result.label], result.clusters);
  }

  const auto details = std::make_shared<MapDetails>();
  details->columns = features.columns;
  executor.timed("rules", [&] {
    Explanation explanation = explain_clusters(table, features, clusters, random.stream(99), executor);
    result.rules = std::move(explanation.rules);
    details->conditions = std::move(explanation.conditions);
  });
  executor.timed("names", [&] {
    const auto names =
        name_clusters({table, features.columns, result.label, points, clustering.centers, clusters},
                      random.stream(100), executor);
    for (Rule& rule : result.rules) rule.name = names[rule.cluster];
    details->landmarks = find_landmarks(embedding.layout.positions, clusters, random.stream(101), executor);
  });
  executor.timed("trust", [&] {
    judge_map(points, embedding, clustering.centers, clusters, random, result, *details, executor);
  });
  result.layout = std::move(embedding.layout);
  result.details = details;
  result.layout.report = result.report = executor.report();
  return result;
}

}  // namespace

MapResult map(const Table& table, const MapOptions& options, const Context& context) {
  MapResult result;
  gpu::run_on_device(context, table.rows >= fewest_rows_for_gpu_layout,
                     [&](Executor& executor) { result = make_map(table, options, executor); });
  return result;
}

}  // namespace lanewise
