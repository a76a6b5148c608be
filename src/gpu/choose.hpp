// From `Context::device` to where a job runs.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/executor.hpp"
#include "fpga/transport.hpp"
#include "gpu/driver.hpp"

namespace lanewise::gpu {

/// None means the CPU; "auto" takes only a real GPU. Throws an `InputError` for a device that cannot be used.
std::optional<FoundDevice> choose_device(const std::string& name);

/// Throws an `InputError` if the context names another device.
void require_cpu(const Context& context, std::string_view job);

/// Runs the job with an executor on the chosen device. "auto" looks for one only if the job would gain. If
/// that one cannot be opened or proves too small, the job runs on the CPU, with a note.
void run_on_device(const Context& context, bool job_would_gain, const std::function<void(Executor&)>& job);

/// The same for a job that has an FPGA core of this name, which it gets if the context asks for that.
Report run_on_device_or_core(const Context& context, bool job_would_gain, std::string_view core,
                             const std::function<void(Executor&, fpga::Transport*)>& job);

}  // namespace lanewise::gpu
