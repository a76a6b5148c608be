// From `Context::device` to where a job runs.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/executor.hpp"
#include "gpu/driver.hpp"

namespace lanewise::gpu {

/// None means the CPU. "auto" takes a real GPU, and looks for one only if the job would gain.
/// Throws an `InputError` for a named device that cannot be used.
std::optional<FoundDevice> choose_device(const std::string& name, bool job_would_gain);

/// Runs the job with an executor on the chosen device. If "auto" chose one that will not open or proves too
/// small, runs it on the CPU, with a note.
void run_on_device(const Context& context, bool job_would_gain, const std::function<void(Executor&)>& job);

}  // namespace lanewise::gpu
