// The checks that a public call makes of its arguments, once.
#pragma once

#include <span>
#include <string_view>

#include "base/executor.hpp"
#include "base/ranks.hpp"
#include "lanewise/matrix.hpp"

namespace lanewise {

/// Throws unless the matrix is well formed, has rows and columns, and all its values are finite or, if
/// allowed, NaN.
void check_matrix(const DataView& data, std::string_view operation, const Executor& executor,
                  bool allow_nan = false);
/// The same for this rank's share of it.
void check_matrix(const DataView& data, const Share& share, std::string_view operation,
                  const Executor& executor, bool allow_nan = false);

/// Throws unless there are none, or one for each row: finite, not negative, and not all zero.
void check_weights(std::span<const double> weights, std::size_t rows, std::string_view operation);

}  // namespace lanewise
