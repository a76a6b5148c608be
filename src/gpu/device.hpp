// An open device: its memory, its kernels, and their launch. One thread uses it at a time.
#pragma once

#include <algorithm>
#include <array>
#include <map>

#include "base/executor.hpp"
#include "gpu/cache.hpp"
#include "gpu/signature.hpp"

namespace lanewise::gpu {

/// How much to launch.
struct WorkGroups {
  std::size_t count;
};

/// At least this many items; the kernel skips the surplus.
constexpr WorkGroups items(std::size_t count) { return {ceil_div(count, group_size)}; }

class Device {
 public:
  explicit Device(FoundDevice found, KernelCache cache = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const DeviceInfo& info() const { return found_.info; }
  const FoundDevice& found() const { return found_; }
  Driver& driver() { return *driver_; }
  std::size_t compute_units() const { return found_.compute_units; }
  /// Throws an `InputError`, after which "auto" goes on with the CPU.
  void require_float64(std::string_view job) const;
  /// At most `wanted`, and enough to keep the device busy: for kernels that loop over their work.
  WorkGroups enough_of(std::size_t wanted) const { return {std::min(wanted, 8 * found_.compute_units)}; }

  /// Queues a kernel, which is compiled or taken from the cache at its first use. The arguments are arrays,
  /// unsigned whole numbers, floats and doubles.
  template <class... Arguments>
  void launch(const Program& program, std::string_view kernel, WorkGroups groups, Arguments&&... arguments) {
    launch_checked(program, kernel, groups,
                   std::array<Argument, sizeof...(Arguments)>{as_argument(arguments)...});
  }

  /// A program that is made at run time, and lasts as long as the device. Its name tells it from others.
  Program keep(const std::string& name, const std::string& text) {
    const auto& [kept_name, kept_text] = *texts_.try_emplace(name, text).first;
    return {kept_name, kept_text};
  }

  /// Freed memory is kept for the next request of its size, so a loop's temporaries never reach the driver.
  Handle allocate(std::size_t bytes);

 private:
  struct Kernel {
    Signature signature;
    Handle handle;
  };

  template <class T>
  static Argument as_argument(T& value) {
    if constexpr (std::unsigned_integral<T>) {
      return std::uint64_t{value};
    } else if constexpr (std::floating_point<T>) {
      return value;
    } else {
      return ArrayArgument{value.memory(), T::element, !std::is_const_v<T>};
    }
  }

  void launch_checked(const Program& program, std::string_view name, WorkGroups groups,
                      std::span<const Argument> arguments);
  Handle build(const Program& program);
  void drop_spare_memory();

  FoundDevice found_;
  KernelCache cache_;
  std::unique_ptr<Driver> driver_;
  std::map<std::string, std::string> texts_;
  std::map<std::string_view, Handle> modules_;
  std::map<std::pair<std::string_view, std::string_view>, Kernel> kernels_;
  std::multimap<std::size_t, Handle> spare_;
  std::size_t used_bytes_ = 0;
  std::size_t spare_bytes_ = 0;
};

}  // namespace lanewise::gpu
