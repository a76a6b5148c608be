#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace lanewise {

/// Bytes that are not UTF-8, as in a file's name, are replaced. Without an indent it is one line.
std::string json_text(const auto& value, int indent = -1) {
  return value.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace lanewise
