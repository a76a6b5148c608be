// The three levels on one device: the probe, NPB, and lanewise's own workloads.
#pragma once

#include "compare/results.hpp"
#include "lanewise/devices.hpp"

namespace lanewise::compare {

struct Plan {
  /// A place in `npb::class_letters`.
  std::size_t npb_class = 1;
  bool is_quick = false;
};

/// What fails is recorded, and the rest goes on.
DeviceResult measure(const DeviceInfo& device, const Plan& plan, Context context);

}  // namespace lanewise::compare
