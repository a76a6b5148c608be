// The iterations of a run: their schedule, and when they end.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "blocks/duplicates.hpp"
#include "io/checkpoint.hpp"
#include "lanewise/tsne.hpp"
#include "tsne/layout.hpp"

namespace lanewise {

/// From the distinct rows' x and y to all rows' positions as the caller gets them.
std::vector<float> positions_of_all(const Matrix<float>& places, const DistinctRows& distinct,
                                    std::size_t dimensions);

/// Moves a placed layout of the distinct rows, and sets the result's iterations, rate and stop reason.
/// One that starts from a coarse map `is_laid_out`.
void optimize(Layout& layout, bool is_laid_out, const DistinctRows& distinct, const Share& share,
              const TsneOptions& options, Checkpoint& checkpoint, TsneResult& result, Executor& executor);

}  // namespace lanewise
