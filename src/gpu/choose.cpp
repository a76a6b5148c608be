#include "gpu/choose.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/memory.hpp"
#include "fpga/simulator.hpp"
#include "gpu/device.hpp"

namespace lanewise {
namespace {

constexpr std::array<std::string_view, 2> drivers{"cuda", "opencl"};

/// A driver with no device gives one entry, which says why.
std::vector<gpu::FoundDevice> devices_of(std::string_view driver) {
  try {
    // A driver's threads do not survive a fork, so a child's first launch would wait for ever.
    static const pid_t first_user = getpid();
    if (getpid() != first_user)
      throw Error("this process was forked after its parent had opened the drivers; start it with spawn");
    return driver == "cuda" ? gpu::find_cuda_devices() : gpu::find_opencl_devices();
  } catch (const Error& error) {
    std::vector<gpu::FoundDevice> none(1);
    none[0].info.id = driver;
    none[0].info.problem = error.what();
    return none;
  }
}

bool is_usable(const gpu::FoundDevice& device) { return device.info.problem.empty(); }

[[noreturn]] void refuse(const std::string& name, const gpu::FoundDevice& device) {
  throw InputError(fmt::format("device '{}' cannot be used: {}", name, device.info.problem));
}

gpu::FoundDevice find_named(const std::string& name) {
  if (name == fpga::simulator_id)
    throw InputError(fmt::format("device '{}' runs only `tree fit` and `align`; use auto or cpu", name));
  const std::string driver = name.substr(0, name.find(':'));
  if (std::ranges::count(drivers, driver) == 0) {
    throw InputError(
        fmt::format("there is no device '{}'; use auto, cpu, cuda[:N], opencl[:N] or fpga-sim", name));
  }
  const std::vector<gpu::FoundDevice> found = devices_of(driver);
  auto chosen = std::ranges::find_if(
      found, [&](const auto& device) { return name == driver ? is_usable(device) : device.info.id == name; });
  if (chosen == found.end() && (name == driver || found[0].info.id == driver)) chosen = found.begin();
  if (chosen == found.end()) {
    throw InputError(fmt::format("there is no device '{}', as the last is {}; `lanewise devices` lists them",
                                 name, found.back().info.id));
  }
  if (!is_usable(*chosen)) refuse(name, *chosen);
  return *chosen;
}

}  // namespace

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> all{
      {"cpu", fmt::format("{} threads", Executor().threads()), "cpu", physical_memory(), ""}};
  for (const std::string_view driver : drivers) {
    for (const gpu::FoundDevice& device : devices_of(driver)) all.push_back(device.info);
  }
  all.push_back(fpga::simulator_info());
  return all;
}

std::optional<gpu::FoundDevice> gpu::choose_device(const std::string& name) {
  if (name == "cpu") return std::nullopt;
  if (name != "auto") return find_named(name);
  std::optional<FoundDevice> unusable;
  for (const std::string_view driver : drivers) {
    for (const FoundDevice& device : devices_of(driver)) {
      if (device.info.kind != "gpu") continue;
      if (is_usable(device)) return device;
      if (!unusable) unusable = device;
    }
  }
  if (unusable) refuse(unusable->info.id, *unusable);
  return std::nullopt;
}

void gpu::require_cpu(const Context& context, std::string_view job) {
  if (context.device != "auto" && context.device != "cpu")
    throw InputError(
        fmt::format("{} runs only on the CPU, not on '{}'; use auto or cpu", job, context.device));
}

void gpu::run_on_device(const Context& context, bool job_would_gain,
                        const std::function<void(Executor&)>& job) {
  const bool automatic = context.device == "auto";
  std::string obstacle;
  if (context.device != "cpu" && (job_would_gain || !automatic)) {
    std::unique_ptr<Device> device;
    Executor executor(context);
    try {
      executor.timed("device", [&] {
        if (auto found = choose_device(context.device)) device = std::make_unique<Device>(std::move(*found));
      });
      if (device) {
        executor.attach(*device, device->driver(), device->info().id);
        return job(executor);
      }
    } catch (const TooLarge& error) {
      if (!automatic) throw;
      obstacle = error.cause();
    } catch (const Error& error) {
      if (!automatic || device) throw;
      obstacle = error.what();
    }
  }
  Executor executor(context);
  if (!obstacle.empty()) executor.note(fmt::format("Ran on the CPU, because {}.", obstacle));
  job(executor);
}

Report gpu::run_on_device_or_core(const Context& context, bool job_would_gain, std::string_view core,
                                  const std::function<void(Executor&, fpga::Transport*)>& job) {
  if (context.device == fpga::simulator_id) return fpga::run_on_simulator(core, context, job);
  Report report;
  run_on_device(context, job_would_gain, [&](Executor& executor) {
    job(executor, nullptr);
    report = executor.report();
  });
  return report;
}

}  // namespace lanewise
