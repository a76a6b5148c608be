// The device "fpga-sim": the cores of rtl/, cycle by cycle.
#pragma once

#include <functional>
#include <string_view>

#include "base/executor.hpp"
#include "fpga/transport.hpp"
#include "lanewise/devices.hpp"

namespace lanewise::fpga {

constexpr std::string_view simulator_id = "fpga-sim";

DeviceInfo simulator_info();

/// Throws an `InputError` unless the cores are built.
void require_simulator();

/// Runs the job with the core "split" or "align", fresh from a reset.
Report run_on_simulator(std::string_view core, const Context& context,
                        const std::function<void(Executor&, Transport*)>& job);

}  // namespace lanewise::fpga
