// Principal components.
#pragma once

#include <cstddef>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "blocks/normalize.hpp"

namespace lanewise {

/// Each row's coordinates on the leading `count` (at most `columns`) principal axes, up to a common shift.
/// In finding the axes, a row over 100 times as far out as nine rows in ten counts as only that far.
Matrix<float> principal_components(const NormalizedRows& data, std::size_t count, const Executor& executor);

/// The rows on `count` principal axes, or as they are where that would not narrow them or `count` is 0.
Matrix<float> reduce_columns(const NormalizedRows& data, std::size_t count, const Executor& executor);

}  // namespace lanewise
