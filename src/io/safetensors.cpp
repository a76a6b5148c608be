#include "io/safetensors.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/executor.hpp"

namespace lanewise {

static_assert(std::endian::native == std::endian::little);

Safetensors parse_safetensors(std::string_view bytes) {
  constexpr std::uint64_t longest_header = 1 << 20;
  std::uint64_t length = 0;
  if (bytes.size() <= sizeof length || bytes[sizeof length] != '{')
    throw InputError("this is not a safetensors file; check the path");
  std::memcpy(&length, bytes.data(), sizeof length);
  bytes.remove_prefix(sizeof length);
  if (length > bytes.size())
    throw InputError("the file is cut off or damaged in its header; copy or save it again");
  if (length > longest_header)
    throw InputError(fmt::format("its header has {} bytes, and the limit is {}; save one layer alone", length,
                                 longest_header));
  const std::string_view data = bytes.substr(length);
  Safetensors content;
  std::size_t used = 0;
  try {
    const auto header = nlohmann::json::parse(bytes.substr(0, length));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        if (!entry.is_null()) entry.get_to(content.metadata);
        continue;
      }
      const auto whole = [](const nlohmann::json& value) { return value.get_ref<const std::uint64_t&>(); };
      const std::size_t begin = whole(entry.at("data_offsets").at(0)),
                        end = whole(entry.at("data_offsets").at(1));
      if (begin > end || end > data.size())
        throw InputError(
            "the file is cut off: its header promises more data than it holds; copy or save it again");
      auto& tensor = content.tensors[name] = {entry.at("dtype"), {}, data.substr(begin, end - begin)};
      for (const auto& axis : entry.at("shape")) tensor.axes.push_back(whole(axis));
      used += end - begin;
    }
  } catch (const nlohmann::json::exception&) {
    throw InputError("the safetensors header is damaged; copy or save the file again");
  }
  if (used != data.size())
    throw InputError(
        fmt::format("the file is damaged: its tensors have {} bytes, and its data {}; copy or save it again",
                    used, data.size()));
  return content;
}

void write_safetensors(OutputFile& file, const Safetensors& content) {
  nlohmann::json entries{{"__metadata__", content.metadata}};
  std::size_t end = 0;
  for (const auto& [name, tensor] : content.tensors) {
    entries[name] = {
        {"dtype", tensor.type}, {"shape", tensor.axes}, {"data_offsets", {end, end + tensor.bytes.size()}}};
    end += tensor.bytes.size();
  }
  std::string header = entries.dump();
  header.resize(round_up(header.size(), 8), ' ');
  const std::uint64_t length = header.size();
  file.write({reinterpret_cast<const char*>(&length), sizeof length});
  file.write(header);
  for (const auto& [name, tensor] : content.tensors) file.write(tensor.bytes);
}

}  // namespace lanewise
