// An entry is a line with the version and the binary's length and CRC-32, then the whole key, then the
// binary. Drivers crash on damaged binaries, so none reaches them unchecked.
#include "gpu/cache.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace lanewise::gpu {
namespace {

namespace fs = std::filesystem;

uLong checksum(const std::string& bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string entry_for(const std::string& key, const std::string& binary) {
  return fmt::format("lanewise kernels 1 {} {:08x}\n{}{}", binary.size(), checksum(binary), key, binary);
}

fs::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && fs::path(value).is_absolute() ? value : "";
}

}  // namespace

KernelCache::KernelCache() {
  if (const fs::path cache = from_environment("XDG_CACHE_HOME"); !cache.empty()) {
    folder_ = cache / "lanewise/kernels";
  } else if (const fs::path home = from_environment("HOME"); !home.empty()) {
    folder_ = home / ".cache/lanewise/kernels";
  }
}

fs::path KernelCache::path_of(const std::string& key) const {
  return folder_ / fmt::format("{:08x}.bin", checksum(key));
}

std::optional<std::string> KernelCache::find(const std::string& key) const {
  std::error_code ignored;
  if (folder_.empty() || !fs::is_regular_file(path_of(key), ignored)) return std::nullopt;
  std::ostringstream bytes;
  bytes << std::ifstream(path_of(key), std::ios::binary).rdbuf();
  const std::string entry = bytes.str();
  const std::size_t start = entry.find('\n') + 1 + key.size();
  if (start > entry.size()) return std::nullopt;
  std::string binary = entry.substr(start);
  return entry == entry_for(key, binary) ? std::optional(std::move(binary)) : std::nullopt;
}

void KernelCache::store(const std::string& key, const std::string& binary) const {
  if (folder_.empty()) return;
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  fs::remove(path_of(key), ignored);
  // A half-written entry fails its check, so writers need no lock.
  std::ofstream(path_of(key), std::ios::binary) << entry_for(key, binary);
}

}  // namespace lanewise::gpu
