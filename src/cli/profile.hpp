// --profile: each stage against the limits that a short probe finds, and a trace for Perfetto.
#pragma once

#include <nlohmann/json.hpp>

#include "base/trace.hpp"
#include "lanewise/context.hpp"

namespace lanewise::cli {

struct Profile {
  /// `device` ran the stages that were on a device.
  Profile(const Trace::Totals& stages, Context context, const std::string& device);

  nlohmann::ordered_json keys;
  std::string text;
};

/// In the Trace Event format.
std::string trace_text(const Trace& trace, const std::string& device);

/// A trace replaces only a trace, and so never an input.
void require_no_other_file(const std::string& path);

}  // namespace lanewise::cli
