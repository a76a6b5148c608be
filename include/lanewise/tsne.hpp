// t-SNE: a two-dimensional map in which each row lies near the rows most like it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lanewise/context.hpp"
#include "lanewise/matrix.hpp"

namespace lanewise {

/// A map in the making.
struct TsneProgress {
  std::size_t iterations = 0;
  /// As in the result, and valid only during the callback.
  std::span<const float> positions;
  double kl_divergence = 0;
};

struct TsneOptions {
  /// About how many neighbours each row attends to. Lowered, with a note, for very small tables.
  double perplexity = 30;
  /// Wider data is first reduced to this many principal components; 0 keeps every column.
  std::size_t pca = 50;
  /// Unset, the run stops when the map has settled.
  std::optional<std::size_t> iterations = {};
  /// Where a run without `iterations` stops if it has not settled.
  std::size_t max_iterations = 2000;
  /// Whether to renumber rows so that neighbours lie together, which makes iterations faster.
  bool reorder = true;
  Metric metric = Metric::euclidean;
  std::uint64_t seed = 0;
  /// The data holds the distances between rows, in place of `pca` and `metric`: all n x n of them, or, if
  /// sparse, those from each row to its neighbours. A listed 0 marks two rows as equal.
  bool precomputed = false;
  /// 2, or 1 for places along a line.
  std::size_t dimensions = 2;
  /// Where the rows start, rows x dimensions. Unset, it is a tiny copy of the leading principal components.
  std::optional<MatrixView> init = {};
  /// Without `init`, start from noise.
  bool random_init = false;
  /// How much stronger attraction is at first. 1 carries on from a finished map in `init`.
  double exaggeration = 12;
  /// The factor on the gradient of the KL divergence. Unset, it grows with the rows.
  std::optional<double> learning_rate = {};
  /// Called on the calling thread after every `callback_interval` iterations. Returning true ends the run.
  std::function<bool(const TsneProgress&)> callback = {};
  std::size_t callback_interval = 50;
  /// From 200,000 rows, start from a map of merged rows, in place of exaggeration. Not with
  /// another start, exaggeration or rate.
  bool multilevel = true;
  /// A quick, rough map: near rows are merged 30 to 1, and lie around the places of their means.
  bool preview = false;
  /// A file in which the run saves itself this often, and from which the same call goes on.
  std::string checkpoint = {};
  double checkpoint_seconds = 60;
};

struct TsneResult {
  /// rows x dimensions, in the input's order. Equal rows share one place.
  std::vector<float> positions;
  std::size_t iterations = 0;
  /// "settled", "limit" (the automatic stop's cap), "iterations" (as asked), "callback", "preview" or
  /// "trivial" (under 3 distinct rows), then a colon and the evidence.
  std::string stop_reason;
  /// Between the affinities of the distinct rows and those of their places.
  double kl_divergence = 0;
  /// The share of true neighbours that the search found: 1 when exact, else measured on a sample.
  double neighbor_recall = 1;
  /// In the last iteration.
  double learning_rate = 0;
  Report report;
};

TsneResult tsne(const DataView& data, const TsneOptions& options = {}, const Context& context = {});

struct TsnePlaces {
  /// rows x the map's dimensions.
  std::vector<float> positions;
  Report report;
};

/// A finished map, ready to take new rows. It runs on the CPU, keeps no view of its arguments, and may be
/// used from several threads at once.
class TsneMap {
 public:
  /// From the rows that `tsne` took, the positions that it gave, and the same options. With
  /// `options.precomputed`, `reference` is not read, and new rows come as their distances to its rows.
  TsneMap(const DataView& reference, const MatrixView& positions, const TsneOptions& options = {},
          const Context& context = {});

  /// Each row's place depends on no other new row. One that equals a reference row gets that row's place.
  TsnePlaces transform(const DataView& rows, const Context& context = {}) const;

  /// Of the construction.
  const Report& report() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace lanewise
