// The bytes of an input: mapped from a file or read from a pipe, and unpacked if gzipped.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/executor.hpp"

namespace lanewise {

constexpr std::size_t max_columns = 1'000'000;
constexpr std::size_t max_streamed_bytes = std::size_t{16} << 30;

struct Source {
  std::string name;
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

Source open_source(const std::string& path, const Executor& executor);

}  // namespace lanewise
