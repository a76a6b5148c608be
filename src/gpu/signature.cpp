#include "gpu/signature.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <sstream>

namespace lanewise::gpu {
namespace {

template <class T>
RawArgument raw(T value) {
  RawArgument argument{{}, sizeof(T)};
  std::memcpy(argument.bytes, &value, sizeof(T));
  return argument;
}

bool holds(std::string_view declared, std::string_view element) {
  if (declared == "word") return element == "float" || element == "uint";
  if (declared.ends_with('2') || declared.ends_with('4')) declared.remove_suffix(1);
  return declared == element;
}

}  // namespace

Signature::Signature(const Program& program, std::string_view kernel) : kernel_(kernel) {
  const std::string opening = fmt::format("KERNEL {}(", kernel);
  const std::size_t at = program.text.find(opening);
  if (at == std::string_view::npos) throw std::logic_error(fmt::format("{} has no {}", program.file, kernel));
  const std::string_view rest = program.text.substr(at + opening.size());
  std::string list(rest.substr(0, rest.find('{')));
  std::ranges::replace_if(
      list, [](char c) { return c == '(' || c == ')' || c == ','; }, ' ');
  std::istringstream words(list);
  for (Parameter parameter; words >> parameter.type; parameters_.push_back(parameter)) {
    parameter.role = parameter.type == "IN"    ? Parameter::Role::in
                     : parameter.type == "OUT" ? Parameter::Role::out
                                               : Parameter::Role::value;
    if (parameter.role != Parameter::Role::value) words >> parameter.type;
    if (parameter.type == "real")
      parameter.type = program.text.starts_with("#define WIDE\n") ? "double" : "float";
    words >> parameter.name;
  }
}

std::vector<RawArgument> Signature::bind(std::span<const Argument> arguments) const {
  if (arguments.size() != parameters_.size()) {
    throw std::logic_error(
        fmt::format("{} takes {} arguments, not {}", kernel_, parameters_.size(), arguments.size()));
  }
  const auto uses_of = [&](const void* memory) {
    return std::ranges::count_if(arguments, [&](const Argument& other) {
      return std::holds_alternative<ArrayArgument>(other) && std::get<ArrayArgument>(other).memory == memory;
    });
  };
  std::vector<RawArgument> bound;
  for (const auto& [role, type, name] : parameters_) {
    const Argument& argument = arguments[bound.size()];
    const auto* array = std::get_if<ArrayArgument>(&argument);
    const auto* whole = role == Parameter::Role::value ? std::get_if<std::uint64_t>(&argument) : nullptr;
    if (array != nullptr && role != Parameter::Role::value && holds(type, array->element)) {
      if (role == Parameter::Role::out && (!array->writable || uses_of(array->memory) > 1))
        throw std::logic_error(fmt::format("{}: '{}' needs a writable array of its own", kernel_, name));
      bound.push_back(raw(array->memory));
    } else if (whole != nullptr && type == "uint") {
      if (*whole > UINT32_MAX)
        throw TooLarge(fmt::format("{} is too many for the GPU's 32-bit counts", *whole));
      bound.push_back(raw(static_cast<std::uint32_t>(*whole)));
    } else if (whole != nullptr && type == "ulong") {
      bound.push_back(raw(*whole));
    } else if (role == Parameter::Role::value && type == "float" && std::holds_alternative<float>(argument)) {
      bound.push_back(raw(std::get<float>(argument)));
    } else if (role == Parameter::Role::value && type == "double" &&
               std::holds_alternative<double>(argument)) {
      bound.push_back(raw(std::get<double>(argument)));
    } else {
      throw std::logic_error(fmt::format("{}: '{}' takes {} {}", kernel_, name,
                                         role == Parameter::Role::value ? "one" : "an array of", type));
    }
  }
  return bound;
}

}  // namespace lanewise::gpu
