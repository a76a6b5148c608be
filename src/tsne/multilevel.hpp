// A quick map of many rows: merge near rows, map their means, and spread the rows around those.
#pragma once

#include "tsne/embed.hpp"

namespace lanewise {

/// How many of each row's nearest it may be merged with.
constexpr std::size_t links_a_row = 5;

bool starts_from_coarse_map(std::size_t rows, const TsneOptions& options);

/// `links` lists each row's nearest.
Matrix<float> coarse_start(const Matrix<float>& points, Matrix<std::uint32_t> links, std::uint64_t seed,
                           Ranks& ranks, Executor& executor);

/// In place of `embed`.
Embedding preview(const Matrix<float>& points, TsneOptions options, std::size_t wanted_neighbors,
                  Executor& executor);

}  // namespace lanewise
