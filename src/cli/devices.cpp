#include "lanewise/devices.hpp"

#include <fmt/core.h>

#include "cli/run.hpp"

namespace lanewise::cli {
namespace {

void list_devices(const CommonOptions& common) {
  Run run(common);
  Json keys = {{"devices", Json::array()}, {"unusable", Json::array()}};
  std::string usable = fmt::format("{:<9} {:<11} {:>9}  name\n", "id", "kind", "memory"), unusable;
  for (const DeviceInfo& device : devices()) {
    if (device.problem.empty()) {
      keys["devices"].push_back({{"id", device.id},
                                 {"name", device.name},
                                 {"kind", device.kind},
                                 {"memory_bytes", device.memory_bytes}});
      usable += fmt::format("{:<9} {:<11} {:>6.1f} GB  {}\n", device.id, device.kind,
                            static_cast<double>(device.memory_bytes) / 1e9, device.name);
    } else {
      keys["unusable"].push_back({{"id", device.id}, {"name", device.name}, {"problem", device.problem}});
      unusable += fmt::format("{:<9} {}{}{}\n", device.id, device.name, device.name.empty() ? "" : ": ",
                              device.problem);
    }
  }
  run.finish(keys, unusable.empty() ? usable : fmt::format("{}\nNot usable:\n{}", usable, unusable));
}

}  // namespace

Command devices_command() {
  const auto common = std::make_shared<CommonOptions>();
  Command command{"devices",
                  "List what --device can name, and why the rest cannot be used",
                  "lanewise devices",
                  {},
                  [common] { list_devices(*common); }};
  common->declare_with_report(command);
  return command;
}

}  // namespace lanewise::cli
