#include "io/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "base/trace.hpp"
#include "io/cells.hpp"
#include "lanewise/context.hpp"

namespace lanewise {

namespace fs = std::filesystem;

std::string ending_of(const std::string& path) { return lower_case(fs::path(path).extension().string()); }

void require_other_file(const std::string& path, const std::vector<std::string>& taken) {
  std::error_code ignored;
  const auto resolved = [&](const std::string& own) {
    return fs::weakly_canonical(fs::absolute(own, ignored), ignored);
  };
  for (const std::string& other : taken) {
    if (!other.empty() && resolved(path) == resolved(other == "-" ? "/dev/stdin" : other))
      throw InputError(fmt::format("{}: this is also an input or another output; choose another path", path));
  }
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  std::error_code ignored;
  // Following links keeps them, and puts the hidden file on the target's own file system.
  target_ = fs::weakly_canonical(fs::absolute(path_, ignored), ignored);
  const fs::file_status existing = fs::status(path_, ignored);
  if (target_.empty() || (fs::exists(existing) && !fs::is_regular_file(existing))) {
    throw InputError(
        fmt::format("{}: cannot be written, as it is not a plain file; choose another path", path_));
  }
  temporary_ = target_.parent_path() / fmt::format(".lanewise-{:08x}.part", std::random_device()());
  if (!fs::exists(existing) || access(target_.c_str(), W_OK) == 0)
    file_ = std::fopen(temporary_.c_str(), "wbx");
  if (file_ == nullptr) {
    throw InputError(
        fmt::format("{}: cannot be written: {}; choose another path", path_, std::strerror(errno)));
  }
  if (fs::exists(existing)) fs::permissions(temporary_, existing.permissions(), ignored);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::fail() const {
  throw Error(fmt::format("{}: writing failed: {}; the file is as it was", path_, std::strerror(errno)));
}

void OutputFile::write(std::string_view bytes) {
  Trace::count_bytes(bytes.size());
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void OutputFile::finish() {
  if (file_ == nullptr) return;
  if (std::fflush(file_) != 0 || fsync(fileno(file_)) != 0 || std::fclose(std::exchange(file_, nullptr)) != 0)
    fail();
}

void OutputFile::commit() {
  finish();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

}  // namespace lanewise
