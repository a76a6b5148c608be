// t-SNE's driver, for callers that have already reduced their data.
#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "blocks/duplicates.hpp"
#include "io/checkpoint.hpp"
#include "lanewise/tsne.hpp"

namespace lanewise {

/// Below this, the CPU is done in about the time that a GPU takes to start.
constexpr std::size_t fewest_rows_for_gpu_layout = 20'000;

struct Embedding {
  TsneResult layout;
  DistinctRows distinct;
  /// For each distinct row, the nearest others, nearest first, as places in `distinct.firsts`.
  Matrix<std::uint32_t> neighbors;
};

/// Always in two dimensions. Uses neither `options.pca` nor `options.metric`, and leaves the result's report
/// to the caller. It lists as many neighbours as wanted, if there are that many.
Embedding embed(const Matrix<float>& points, const TsneOptions& options, std::size_t wanted_neighbors,
                Checkpoint& checkpoint, Executor& executor);

/// The same for this rank's share of the points, which it gives up. The positions are that share's.
TsneResult embed_share(Matrix<float> points, const TsneOptions& options, Checkpoint& checkpoint, Ranks& ranks,
                       Executor& executor);

/// `tsne` with the rows divided among the ranks. Only the first gets the positions.
TsneResult tsne(const DataView& data, const TsneOptions& options, const Context& context, Ranks& ranks);

}  // namespace lanewise
