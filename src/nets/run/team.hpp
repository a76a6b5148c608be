// Threads that share a net. Each keeps its pairs to itself until another is idle.
#pragma once

#include <deque>
#include <functional>

#include "base/executor.hpp"
#include "nets/run/worker.hpp"

namespace lanewise::nets {

/// `step` does a short stretch of a worker's pairs, and returns false to end the run early. All pairs start
/// with the first worker, and those that are left return to it.
void run_team(std::deque<Worker>& workers, const std::function<bool(Worker&)>& step,
              const Executor& executor);

}  // namespace lanewise::nets
