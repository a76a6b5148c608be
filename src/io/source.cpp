#include "io/source.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "io/arrays.hpp"

namespace lanewise {
namespace {

constexpr std::size_t piece = std::size_t{4} << 20;
// A file that is mostly zeros packs about 200 times, and one repeated line up to 1,000 times.
constexpr std::size_t max_packing_ratio = 250;
constexpr std::size_t any_ratio_bytes = std::size_t{256} << 20;

[[noreturn]] void fail_to_read(const std::string& name) {
  throw InputError(fmt::format("{}: cannot be read: {}; check the path", name, std::strerror(errno)));
}

[[noreturn]] void refuse_stream(const std::string& name, std::string_view cause) {
  throw InputError(fmt::format("{}: {}; if it is real data, save it as a plain, unpacked file", name, cause));
}

/// Collects what `fill(out, capacity)` gives until it returns false. Large blocks grow without a copy.
template <class Fill>
Source collect(const std::string& name, const Executor& executor, const Fill& fill) {
  std::unique_ptr<char, decltype(&std::free)> bytes(nullptr, std::free);
  std::size_t size = 0, capacity = 0;
  for (bool more = true; more;) {
    executor.check_cancelled();
    if (size > max_streamed_bytes)
      refuse_stream(name,
                    fmt::format("piped or gzipped input is limited to {} GiB", max_streamed_bytes >> 30));
    if (size == capacity) {
      capacity += std::max(piece, size / 4);
      char* old = bytes.release();
      char* grown = static_cast<char*>(std::realloc(old, capacity));
      if (grown == nullptr) {
        std::free(old);
        refuse_stream(name,
                      fmt::format("piped or gzipped input is too large for memory after {} MiB", size >> 20));
      }
      bytes.reset(grown);
    }
    std::size_t count = std::min(piece, capacity - size);
    more = fill(bytes.get() + size, count);
    size += count;
  }
  const std::string_view collected(bytes.get(), size);
  return {name, collected, std::move(bytes)};
}

Source read_descriptor(int descriptor, const std::string& name, const Executor& executor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) fail_to_read(name);
  if (S_ISREG(status.st_mode) && status.st_size > 0 && descriptor != STDIN_FILENO) {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (memory == MAP_FAILED) fail_to_read(name);
    return {name,
            {static_cast<const char*>(memory), size},
            std::shared_ptr<void>(memory, [size](void* mapped) { munmap(mapped, size); })};
  }
  return collect(name, executor, [&](char* out, std::size_t& count) {
    const ssize_t got = read(descriptor, out, count);
    if (got < 0 && errno != EINTR) fail_to_read(name);
    count = got < 0 ? 0 : static_cast<std::size_t>(got);
    return got != 0;
  });
}

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

Source gunzip(const Source& packed, const Executor& executor) {
  z_stream stream{};
  if (inflateInit2(&stream, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  std::string_view rest = packed.bytes;
  std::size_t unpacked = 0;
  return collect(packed.name, executor, [&](char* out, std::size_t& count) {
    if (unpacked > any_ratio_bytes && unpacked > max_packing_ratio * (packed.bytes.size() - rest.size())) {
      refuse_stream(packed.name,
                    fmt::format("gzipped input over {} MiB is limited to {} times its packed size",
                                any_ratio_bytes >> 20, max_packing_ratio));
    }
    const std::size_t offered = std::min(rest.size(), piece);
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(rest.data()));
    stream.avail_in = static_cast<uInt>(offered);
    stream.next_out = reinterpret_cast<Bytef*>(out);
    stream.avail_out = static_cast<uInt>(count);
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      throw InputError(fmt::format("{}: the gzip data is {}; copy or download the file again", packed.name,
                                   status == Z_BUF_ERROR ? "cut off" : "damaged"));
    }
    rest.remove_prefix(offered - stream.avail_in);
    count -= stream.avail_out;
    unpacked += count;
    // A gzip file may be several, one after another.
    return status == Z_OK || (is_gzip(rest) && inflateReset(&stream) == Z_OK);
  });
}

}  // namespace

Source open_source(const std::string& path, const Executor& executor) {
  Source source;
  if (path == "-") {
    source = read_descriptor(STDIN_FILENO, "standard input", executor);
  } else {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
      executor.check_cancelled();
      fail_to_read(path);
    }
    const std::shared_ptr<void> closer(nullptr, [descriptor](void*) { close(descriptor); });
    source = read_descriptor(descriptor, path, executor);
  }
  // An array is used where it is mapped, so nothing moves yet.
  if (!is_npy(source.bytes) && !is_idx(source.bytes)) Trace::count_bytes(source.bytes.size());
  return is_gzip(source.bytes) ? gunzip(source, executor) : source;
}

}  // namespace lanewise
