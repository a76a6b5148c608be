// A file of kernels, embedded as text.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lanewise::gpu {

/// The items in every work-group; GROUP in a kernel.
constexpr std::size_t group_size = 256;

struct Program {
  std::string_view file;
  std::string_view text;

  /// The whole number in the text's `#define NAME number`, so that a size is written in one place.
  consteval std::size_t constant(std::string_view name) const {
    constexpr std::string_view define = "#define ";
    for (std::size_t at = text.find(define); at != std::string_view::npos; at = text.find(define, at + 1)) {
      std::string_view rest = text.substr(at + define.size());
      if (!rest.starts_with(name) || rest[name.size()] != ' ') continue;
      rest = rest.substr(name.size() + 1, rest.find('\n') - name.size() - 1);
      std::size_t value = 0;
      for (const char digit : rest) {
        if (digit < '0' || digit > '9') throw std::logic_error("not a whole number");
        value = 10 * value + static_cast<std::size_t>(digit - '0');
      }
      return value;
    }
    throw std::logic_error("no such constant");
  }
};

enum class Language { cuda, opencl };

/// What the compiler is given: the prelude, the common functions and the program.
std::string whole_source(const Program& program, Language language);

}  // namespace lanewise::gpu
