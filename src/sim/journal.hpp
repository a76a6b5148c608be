// The frames of a run that has a checkpoint. The checkpoint says how many of this file's bytes count.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "base/executor.hpp"
#include "io/checkpoint.hpp"

namespace lanewise::sim {

class Journal {
 public:
  /// Keeps the first `bytes`, which must have that checksum.
  Journal(std::string path, std::size_t bytes, std::uint64_t crc, const Executor& executor);

  void write(std::string_view text);
  /// Puts all on disk.
  void sync();

 private:
  void require(bool worked) const;

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

}  // namespace lanewise::sim
