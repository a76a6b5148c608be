#include "sim/journal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "io/source.hpp"

namespace lanewise::sim {

Journal::Journal(std::string path, std::size_t bytes, std::uint64_t crc, const Executor& executor)
    : path_(std::move(path)) {
  if (bytes > 0 && (!std::filesystem::exists(path_) ||
                    extend_crc(0, open_source(path_, executor).bytes.substr(0, bytes)) != crc)) {
    throw InputError(
        fmt::format("{}: the checkpoint's frames so far are missing or changed; bring this file back, or "
                    "remove the checkpoint to start anew",
                    path_));
  }
  file_.reset(std::fopen(path_.c_str(), "ab"));
  require(file_ && ftruncate(fileno(file_.get()), static_cast<off_t>(bytes)) == 0);
}

void Journal::require(bool worked) const {
  if (!worked)
    throw Error(
        fmt::format("{}: writing failed: {}; the checkpoint still holds", path_, std::strerror(errno)));
}

void Journal::write(std::string_view text) {
  require(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size());
}

void Journal::sync() { require(std::fflush(file_.get()) == 0 && fsync(fileno(file_.get())) == 0); }

}  // namespace lanewise::sim
