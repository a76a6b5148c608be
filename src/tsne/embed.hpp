// t-SNE's driver, for callers that have already reduced their data.
#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "lanewise/tsne.hpp"

namespace lanewise {

/// Uses neither `options.pca` nor `options.metric`, and leaves the result's report to the caller.
TsneResult embed(const Matrix<float>& points, const TsneOptions& options, Executor& executor);

}  // namespace lanewise
