// Where the points begin. All of these have two columns.
#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/random.hpp"
#include "base/ranks.hpp"
#include "blocks/neighbors.hpp"

namespace lanewise {

/// A tiny copy of the first two principal components (Kobak and Berens, 2019).
Matrix<float> starting_positions(const Matrix<float>& points, const Random& random, const Executor& executor,
                                 Ranks& ranks = Ranks::alone());

/// The same for rows that are known only by their neighbours, nearest first.
Matrix<float> starting_positions(const Neighbors& neighbors, const Random& random, const Executor& executor);

Matrix<float> random_positions(const Share& share, const Random& random);

/// These rows of the caller's start, changed only where the descent could not use them as they are.
Matrix<float> given_positions(const MatrixView& start, std::span<const std::uint32_t> rows,
                              Executor& executor);

}  // namespace lanewise
