// What the runtime needs of CUDA or OpenCL. All work goes through one queue, in order.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/timeline.hpp"
#include "gpu/program.hpp"
#include "lanewise/context.hpp"
#include "lanewise/devices.hpp"

namespace lanewise::gpu {

/// The job does not fit the device.
class TooLarge : public InputError {
 public:
  explicit TooLarge(const std::string& cause,
                    const std::string& remedy = "use --device cpu, fewer rows, or a device with more memory")
      : InputError(cause + "; " + remedy), cause_(cause) {}
  const char* cause() const { return cause_.what(); }

 private:
  std::runtime_error cause_;
};

/// The compiler's log.
class BuildFailure : public Error {
 public:
  using Error::Error;
};

/// Something of the driver's, released with its last copy, which must not outlive the driver.
using Handle = std::shared_ptr<void>;

/// The bytes of one argument. For an array they are its handle's pointer.
struct RawArgument {
  alignas(8) std::byte bytes[8];
  std::size_t size;
};

class Driver : public Timeline {
 public:
  virtual Handle allocate(std::size_t bytes) = 0;
  /// Both return when the host's memory is free for other use.
  virtual void write(void* memory, std::size_t offset, const void* from, std::size_t bytes) = 0;
  virtual void read(void* memory, void* to, std::size_t bytes) = 0;

  /// A binary for `load`.
  virtual std::string compile(const std::string& source) = 0;
  virtual Handle load(const std::string& binary) = 0;
  virtual Handle find_kernel(const Handle& module, const std::string& name) = 0;
  virtual void launch(void* kernel, std::size_t groups, std::span<RawArgument> arguments) = 0;
  virtual void finish() = 0;
};

struct FoundDevice {
  DeviceInfo info;
  Language language = Language::opencl;
  std::size_t largest_array = 0;
  std::size_t compute_units = 0;
  bool has_float64 = true;
  /// All that a compiled kernel depends on besides its source.
  std::string compiler;
  std::function<std::unique_ptr<Driver>()> open;
};

/// Each throws an `Error` with the cause and the remedy if it has no device.
std::vector<FoundDevice> find_cuda_devices();
std::vector<FoundDevice> find_opencl_devices();

}  // namespace lanewise::gpu
