// The built-in rules that the language itself can state. Each is read when its agent is first named.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lanewise::nets {

/// Empty unless an agent of this name and arity is built in.
std::string built_in_rules_of(std::string_view name, std::size_t arity);

/// For %name, which takes a pair of the agent's ports and its partner.
std::string function_rules(std::string_view name, std::size_t arity);

}  // namespace lanewise::nets
