#include "io/source.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/buffer.hpp"

namespace lanewise {
namespace {

constexpr std::size_t piece = std::size_t{4} << 20;

[[noreturn]] void fail_to_read(const std::string& name) {
  throw InputError(fmt::format("{}: cannot be read: {}; check the path", name, std::strerror(errno)));
}

/// Collects what `fill(out, capacity)` gives until it returns false.
template <class Fill>
Source collect(const std::string& name, std::size_t expected, const Executor& executor, const Fill& fill) {
  auto bytes = std::make_shared<Buffer<char>>();
  bytes->reserve(expected + piece);
  for (bool more = true; more;) {
    executor.check_cancelled();
    if (bytes->size() > max_streamed_bytes) {
      throw InputError(fmt::format("{}: piped or gzipped input is limited to {} GiB; save it as a plain file",
                                   name, max_streamed_bytes >> 30));
    }
    const std::size_t size = bytes->size();
    std::size_t count = piece;
    bytes->resize(size + count);
    more = fill(bytes->data() + size, count);
    bytes->resize(size + count);
  }
  return {name, {bytes->data(), bytes->size()}, bytes};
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
  return collect(name, 0, executor, [&](char* out, std::size_t& count) {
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
  return collect(packed.name, 4 * rest.size(), executor, [&](char* out, std::size_t& count) {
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
  return is_gzip(source.bytes) ? gunzip(source, executor) : source;
}

}  // namespace lanewise
