#include "gpu/device.hpp"

#include <fmt/core.h>

namespace lanewise::gpu {

Device::Device(FoundDevice found, KernelCache cache)
    : found_(std::move(found)), cache_(std::move(cache)), driver_(found_.open()) {}

void Device::require_float64(std::string_view job) const {
  if (!found_.has_float64)
    throw TooLarge(fmt::format("{} needs float64, which {} lacks", job, info().id), "use --device cpu");
}

void Device::drop_spare_memory() {
  spare_.clear();
  spare_bytes_ = 0;
}

Handle Device::allocate(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  const std::size_t capacity = info().memory_bytes;
  Handle memory;
  if (auto reused = spare_.extract(bytes)) {
    memory = std::move(reused.mapped());
    spare_bytes_ -= bytes;
  } else if (used_bytes_ + bytes > capacity) {
    // OpenCL allocates lazily, and would fail only later.
    throw TooLarge(
        fmt::format("the job needs more than the {} MB of memory on {}", capacity / 1'000'000, info().id));
  } else if (bytes > found_.largest_array) {
    throw TooLarge(fmt::format("the job needs {} MB of memory in one piece, and {} allows {}",
                               bytes / 1'000'000, info().id, found_.largest_array / 1'000'000));
  } else {
    if (spare_bytes_ > capacity / 8 || used_bytes_ + spare_bytes_ + bytes > capacity) drop_spare_memory();
    try {
      memory = driver_->allocate(bytes);
    } catch (const TooLarge&) {
      // Other programs hold part of the device.
      drop_spare_memory();
      memory = driver_->allocate(bytes);
    }
  }
  used_bytes_ += bytes;
  return {memory.get(), [this, memory, bytes](void*) {
            used_bytes_ -= bytes;
            spare_bytes_ += bytes;
            spare_.emplace(bytes, memory);
          }};
}

Handle Device::build(const Program& program) {
  const std::string source = whole_source(program, found_.language), key = found_.compiler + "\n" + source;
  try {
    if (const auto binary = cache_.find(key)) return driver_->load(*binary);
  } catch (const Error&) {
    // The driver no longer takes this binary, so it is made anew.
  }
  try {
    const std::string binary = driver_->compile(source);
    Handle module = driver_->load(binary);
    cache_.store(key, binary);
    return module;
  } catch (const BuildFailure& log) {
    throw Error(
        fmt::format("{} did not build for {} ({}); update the driver or use --device cpu, and please report "
                    "this log:\n{}",
                    program.file, info().id, found_.compiler, log.what()));
  }
}

void Device::launch_checked(const Program& program, std::string_view name, WorkGroups groups,
                            std::span<const Argument> arguments) {
  auto kernel = kernels_.find({program.file, name});
  if (kernel == kernels_.end()) {
    Signature signature(program, name);
    Handle& module = modules_[program.file];
    if (!module) module = build(program);
    Handle handle = driver_->find_kernel(module, std::string(name));
    kernel = kernels_.emplace(std::pair(program.file, name), Kernel{std::move(signature), handle}).first;
  }
  std::vector<RawArgument> bound = kernel->second.signature.bind(arguments);
  if (groups.count > INT32_MAX) throw TooLarge("the job has too many items for one launch");
  ++driver_->launches;
  if (groups.count > 0) driver_->launch(kernel->second.handle.get(), groups.count, bound);
}

}  // namespace lanewise::gpu
