#include "gpu/choose.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "gpu/device.hpp"

namespace lanewise {
namespace {

constexpr std::array<std::string_view, 2> drivers{"cuda", "opencl"};

/// A driver with no device gives one entry, which says why.
std::vector<gpu::FoundDevice> devices_of(std::string_view driver) {
  try {
    return driver == "cuda" ? gpu::find_cuda_devices() : gpu::find_opencl_devices();
  } catch (const Error& error) {
    std::vector<gpu::FoundDevice> none(1);
    none[0].info.id = driver;
    none[0].info.problem = error.what();
    return none;
  }
}

bool is_usable(const gpu::FoundDevice& device) { return device.info.problem.empty(); }

gpu::FoundDevice find_named(const std::string& name) {
  const std::string driver = name.substr(0, name.find(':'));
  if (std::ranges::count(drivers, driver) == 0) {
    throw InputError(fmt::format("there is no device '{}'; use auto, cpu, cuda[:N] or opencl[:N]", name));
  }
  const std::vector<gpu::FoundDevice> found = devices_of(driver);
  auto chosen = std::ranges::find_if(
      found, [&](const auto& device) { return name == driver ? is_usable(device) : device.info.id == name; });
  if (chosen == found.end() && (name == driver || found[0].info.id == driver)) chosen = found.begin();
  if (chosen == found.end()) {
    throw InputError(fmt::format("there is no device '{}', as the last is {}; `lanewise devices` lists them",
                                 name, found.back().info.id));
  }
  if (!is_usable(*chosen))
    throw InputError(fmt::format("device '{}' cannot be used: {}", name, chosen->info.problem));
  return *chosen;
}

}  // namespace

std::vector<DeviceInfo> devices() {
  const auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::vector<DeviceInfo> all{{"cpu", fmt::format("{} threads", Executor().threads()), "cpu", memory, ""}};
  for (const std::string_view driver : drivers) {
    for (const gpu::FoundDevice& device : devices_of(driver)) all.push_back(device.info);
  }
  return all;
}

std::optional<gpu::FoundDevice> gpu::choose_device(const std::string& name, bool job_would_gain) {
  if (name == "cpu" || (name == "auto" && !job_would_gain)) return std::nullopt;
  if (name != "auto") return find_named(name);
  for (const std::string_view driver : drivers) {
    for (const FoundDevice& device : devices_of(driver)) {
      if (is_usable(device) && device.info.kind == "gpu") return device;
    }
  }
  return std::nullopt;
}

void gpu::run_on_device(const Context& context, bool job_would_gain,
                        const std::function<void(Executor&)>& job) {
  std::string note;
  if (std::optional<FoundDevice> found = choose_device(context.device, job_would_gain)) {
    const std::string id = found->info.id;
    std::unique_ptr<Device> device;
    Executor executor(context);
    try {
      device = executor.timed("device", [&] { return std::make_unique<Device>(std::move(*found)); });
      executor.attach(*device, device->driver(), id);
      job(executor);
      return;
    } catch (const TooLarge& error) {
      if (context.device != "auto") throw;
      note = fmt::format("Ran on the CPU, because {}.", error.cause());
    } catch (const Error&) {
      if (context.device != "auto" || device) throw;
      note = fmt::format("Ran on the CPU, because {0} would not open; --device {0} says why.", id);
    }
  }
  Executor executor(context);
  if (!note.empty()) executor.note(note);
  job(executor);
}

}  // namespace lanewise
