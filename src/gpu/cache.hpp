// Compiled kernels on disk. An entry that is missing, damaged or of another version is only a miss, and a
// folder that cannot be written is passed over.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace lanewise::gpu {

class KernelCache {
 public:
  /// lanewise/kernels in $XDG_CACHE_HOME or ~/.cache.
  KernelCache();
  explicit KernelCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& binary) const;

 private:
  std::filesystem::path path_of(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace lanewise::gpu
