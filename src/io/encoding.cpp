#include "io/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>

#include "base/buffer.hpp"
#include "io/records.hpp"
#include "io/utf8.hpp"

namespace lanewise {
namespace {

/// Returns how many bytes were valid.
std::size_t convert(std::string_view bytes, const std::string& from, const char* to, Buffer<char>& out) {
  iconv_t converter = iconv_open(to, from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(fmt::format("--encoding {} is unknown; `iconv --list` shows the names", from));
  }
  const std::shared_ptr<void> closer(converter, iconv_close);
  out.resize(4 * bytes.size());
  char *in = const_cast<char*>(bytes.data()), *next = out.data();
  std::size_t in_left = bytes.size(), out_left = out.size();
  iconv(converter, &in, &in_left, &next, &out_left);
  out.resize(out.size() - out_left);
  return bytes.size() - in_left;
}

/// The offset of the first byte that is NUL or not UTF-8, or the size.
std::size_t valid_length(std::string_view text, const Executor& executor) {
  const auto character_start = [&](std::size_t at) {
    for (int step = 0; step < 3 && at > 0 && at < text.size() && continues_character(text[at]); ++step) ++at;
    return at;
  };
  const auto faults = executor.map_chunks(text.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    begin = character_start(begin);
    const std::string_view part = text.substr(begin, character_start(end) - begin);
    unsigned char high_bits = 0;
    for (const char byte : part) high_bits |= byte;
    Buffer<char> unused;
    const std::size_t valid = std::min(
        part.find('\0'), high_bits < 0x80 ? part.size() : convert(part, "UTF-8", "UTF-32LE", unused));
    return valid < part.size() ? begin + valid : text.size();
  });
  return faults.empty() ? 0 : std::ranges::min(faults);
}

}  // namespace

Source as_utf8(Source source, const std::string& encoding, const Executor& executor) {
  bool converted_whole = true;
  if (encoding != "UTF-8") {
    auto text = std::make_shared<Buffer<char>>();
    converted_whole = convert(source.bytes, encoding, "UTF-8", *text) == source.bytes.size();
    source.bytes = {text->data(), text->size()};
    source.owner = text;
  }
  const std::size_t valid = valid_length(source.bytes, executor);
  if (valid > 1 && valid < source.bytes.size() && source.bytes[valid] == '\0') {
    throw InputError(
        fmt::format("{}, line {}: not {} text, since it has a NUL byte; remove such bytes, or save the "
                    "file again as plain text, such as CSV",
                    source.name, line_at(source.bytes, valid), encoding));
  }
  if (!converted_whole || valid < source.bytes.size()) {
    throw InputError(
        fmt::format("{}, line {}: not {} text. If it is text, name its encoding, such as --encoding "
                    "windows-1252 or UTF-16; a spreadsheet must be saved as CSV",
                    source.name, line_at(source.bytes, valid), encoding));
  }
  if (source.bytes.starts_with("\xEF\xBB\xBF")) source.bytes.remove_prefix(3);
  return source;
}

}  // namespace lanewise
