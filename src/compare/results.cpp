#include "compare/results.hpp"

#include <fmt/core.h>

#include "base/words.hpp"
#include "io/cells.hpp"

namespace lanewise::compare {
namespace {

constexpr const char* results_key = "lanewise_compare";
constexpr int results_format = 1;

void require_sane(std::initializer_list<double> values, bool must_be_positive) {
  for (const double value : values)
    if (value < (must_be_positive ? 1e-30 : 0) || value > 1e30)
      throw InputError(fmt::format("it has the figure {}, which cannot be; measure again", value));
}

/// A result file with one item in each list.
Json model_file() {
  const probe::Findings findings{{1, 1, 1}, {probe::Cache{}}, {probe::Measurement{}}, {""}};
  return results_json({DeviceResult{"", "", "", "", 0, findings, "", {Workload{}}}});
}

/// The parser's own errors do not say where.
void require_types(const Json& json, const Json& model, const std::string& path) {
  if (json.is_null() && (path.ends_with(".probe") || path.ends_with(".gflops_fp64"))) return;
  if (std::string_view(json.type_name()) != model.type_name()) {
    throw InputError(
        fmt::format("the result file is damaged: {} has the type {}, not {}; copy or measure it again", path,
                    json.type_name(), model.type_name()));
  }
  for (std::size_t i = 0; model.is_array() && i < json.size(); ++i)
    require_types(json[i], model[0], fmt::format("{}[{}]", path, i));
  if (!model.is_object()) return;
  for (const auto& [key, wanted] : model.items())
    if (json.contains(key)) require_types(json[key], wanted, fmt::format("{}.{}", path, key));
}

DeviceResult device_of(const Json& json) {
  DeviceResult device{json.at("id"),     json.at("name"),         json.at("kind"),
                      json.at("driver"), json.at("memory_bytes"), {},
                      json.at("problem")};
  if (!json.at("probe").is_null()) {
    const probe::Findings& findings = device.findings.emplace(json.at("probe").get<probe::Findings>());
    require_sane({findings.limits.gflops_fp32, findings.limits.bandwidth_gbs}, true),
        require_sane({findings.limits.gflops_fp64}, false);
    for (const probe::Measurement& own : findings.measurements)
      require_sane({own.figure.value}, true), require_sane({own.at, own.figure.spread}, false);
  }
  for (const Json& own : json.at("workloads")) {
    const Workload& added =
        device.workloads.emplace_back(Workload{own.at("name"),
                                               own.at("level"),
                                               {own.at("seconds"), own.at("spread")},
                                               {own.at("flops"), own.at("bytes"), own.at("float64")},
                                               own.at("footprint_bytes"),
                                               own.at("mops"),
                                               own.at("problem"),
                                               own.at("failed")});
    require_sane({added.seconds.value, added.work.bytes}, added.problem.empty()),
        require_sane({added.seconds.spread, added.work.flops, added.footprint, added.mops}, false);
    if (added.problem.empty() &&
        (added.failed || !device.findings ||
         (added.work.is_float64 && added.work.flops > 0 && device.findings->limits.gflops_fp64 == 0)))
      throw InputError(
          fmt::format("it has a time for '{}', which cannot have run; measure again", excerpt(added.name)));
  }
  return device;
}

Results results_of(std::string_view text) {
  constexpr std::size_t most_bytes = 4 << 20;
  if (text.size() > most_bytes)
    throw InputError(fmt::format("a result file has at most {} MiB; name one that `lanewise compare` wrote",
                                 most_bytes >> 20));
  if (text.starts_with('<')) throw InputError("this is a page; name the .json file of its run");
  const Json json = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    return depth <= 16 ? true : throw InputError("it nests too deeply for a result file");
  });
  if (!json.is_object() || !json.contains(results_key))
    throw InputError("this is not a result file; make one with `lanewise compare -o result.json`");
  const Json model = model_file();
  require_types(json.at(results_key), model[results_key], results_key);
  if (json.at(results_key).get<double>() != results_format) {
    throw InputError(unknown_format("the file", excerpt(json.at(results_key).dump()), results_format));
  }
  require_types(json.at("devices"), model["devices"], "devices");
  if (json.at("devices").empty() || json.at("devices").size() > most_devices)
    throw InputError(fmt::format("a result file has from 1 to {} devices", most_devices));
  Results results;
  for (const Json& device : json.at("devices")) results.push_back(device_of(device));
  return results;
}

}  // namespace

const Workload* DeviceResult::timed(const std::string& workload) const {
  const auto found = std::ranges::find(workloads, workload, &Workload::name);
  return found == workloads.end() || !found->problem.empty() ? nullptr : &*found;
}

Json results_json(const Results& results) {
  Json devices = Json::array();
  for (const DeviceResult& device : results) {
    Json workloads = Json::array();
    for (const Workload& own : device.workloads) {
      workloads.push_back({{"name", own.name},
                           {"level", own.level},
                           {"seconds", own.seconds.value},
                           {"spread", own.seconds.spread},
                           {"flops", own.work.flops},
                           {"bytes", own.work.bytes},
                           {"float64", own.work.is_float64},
                           {"footprint_bytes", own.footprint},
                           {"mops", own.mops},
                           {"problem", own.problem},
                           {"failed", own.failed}});
    }
    devices.push_back({{"id", device.id},
                       {"name", device.name},
                       {"kind", device.kind},
                       {"driver", device.driver},
                       {"memory_bytes", device.memory_bytes},
                       {"problem", device.problem},
                       {"probe", device.findings ? Json(*device.findings) : Json()},
                       {"workloads", workloads}});
  }
  return {{results_key, results_format}, {"devices", devices}};
}

Results read_results(const Source& source) {
  try {
    return results_of(source.bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source.name, error.what()));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(fmt::format("{}: the result file is damaged: {:.160}; copy or measure it again",
                                 source.name, cause.substr(cause.find("] ") + 2)));
  }
}

}  // namespace lanewise::compare
