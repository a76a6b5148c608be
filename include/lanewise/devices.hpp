// What this machine can run on.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace lanewise {

struct DeviceInfo {
  /// What `Context::device` takes: "cpu", "cuda:0", "opencl:1", "fpga-sim". A driver that has no device goes
  /// by "cuda" or "opencl".
  std::string id;
  std::string name;
  /// "cpu", "gpu", "accelerator" or "simulator".
  std::string kind;
  std::size_t memory_bytes = 0;
  /// Empty if the device is usable; else the cause and the remedy.
  std::string problem;
};

std::vector<DeviceInfo> devices();

}  // namespace lanewise
