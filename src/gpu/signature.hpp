// A kernel's parameters, read from its text, and the check of a launch against them.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "gpu/driver.hpp"

namespace lanewise::gpu {

struct ArrayArgument {
  void* memory;
  /// As a kernel names it.
  std::string_view element;
  bool writable;
};

using Argument = std::variant<ArrayArgument, std::uint64_t, float, double>;

class Signature {
 public:
  Signature(const Program& program, std::string_view kernel);

  /// Throws std::logic_error for a wrong count or type, a constant array as output, or an output that is also
  /// another argument. A number that is too large for its parameter is the job's fault: `TooLarge`.
  std::vector<RawArgument> bind(std::span<const Argument> arguments) const;

 private:
  struct Parameter {
    enum class Role { value, in, out } role;
    std::string type, name;
  };

  std::string kernel_;
  std::vector<Parameter> parameters_;
};

}  // namespace lanewise::gpu
