// The update half of Lloyd's algorithm.
#pragma once

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "base/indices.hpp"

namespace lanewise {

/// Moves each centre to the mean of its group's rows; the centre of an empty group stays.
void move_to_means(const Matrix<float>& points, const Groups& groups, Matrix<float>& centers,
                   const Executor& executor);

}  // namespace lanewise
