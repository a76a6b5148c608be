// NVIDIA's run-time compiler. It needs no GPU.
#pragma once

#include <string>
#include <vector>

#include "gpu/cuda_api.hpp"

namespace lanewise::gpu {

class Nvrtc {
 public:
  /// The newest that a driver for this major version of CUDA can run the output of.
  explicit Nvrtc(int driver_major);

  std::string version() const;
  /// "sm_90" for a compute capability of 90; "compute_90" for a GPU newer than the compiler, whose driver
  /// finishes the job; empty for one that is too old.
  std::string architecture_for(int capability) const;

  struct Output {
    std::string binary, ptx, log;
  };
  Output compile(const std::string& source, const std::string& architecture,
                 std::vector<const char*> options = {}) const;

 private:
  NvrtcApi api_;
};

}  // namespace lanewise::gpu
