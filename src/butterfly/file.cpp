#include "butterfly/file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cstring>

#include "base/words.hpp"
#include "butterfly/shape.hpp"
#include "io/cells.hpp"
#include "io/safetensors.hpp"

namespace lanewise {
namespace butterfly {
namespace {

constexpr std::size_t layer_format = 1;
constexpr const char* format_key = "lanewise_butterfly";

std::string checksum_of(const Butterfly& layer) {
  const auto extend = [](uLong sum, const auto& values) {
    return crc32_z(sum, reinterpret_cast<const Bytef*>(values.data()), std::span(values).size_bytes());
  };
  const LayerShape shape = completed(layer.shape);
  const uLong start = extend(0, fmt::format("{} {} {:d}", shape.inputs, shape.outputs, shape.descending));
  return std::to_string(
      std::visit([&](const auto& weights) { return extend(start, weights); }, layer.weights));
}

LayerShape stored_shape(const Safetensors& stored) {
  const auto text = [&](const char* key) {
    if (!stored.metadata.contains(key))
      throw InputError(fmt::format("its metadata has no '{}'; save the layer again", key));
    return stored.metadata.at(key);
  };
  const auto number = [&](const char* key) {
    if (const auto value = parse_whole<std::size_t>(text(key))) return *value;
    throw InputError(
        fmt::format("its '{}' is '{}', not a whole number; save the layer again", key, excerpt(text(key))));
  };
  if (!stored.metadata.contains(format_key))
    throw InputError(
        "these tensors are not a layer that lanewise saved; make one with `lanewise butterfly fit`");
  if (const std::size_t format = number(format_key); format == 0 || format > layer_format)
    throw InputError(unknown_format("the file", format, layer_format));
  return completed({kind_named(text("kind")), number("inputs"), number("outputs"), number("block"),
                    number("rank"), number("descending") != 0, stored.tensors.contains("bias")});
}

Butterfly stored_layer(const Safetensors& stored) {
  Butterfly layer{stored_shape(stored), {}};
  const std::vector<Factor> factors = factors_of(layer.shape);
  const bool is_wide = !stored.tensors.empty() && stored.tensors.begin()->second.type == "F64";
  const std::size_t item_size = is_wide ? 8 : 4;
  for (const Factor& factor : factors) {
    const auto found = stored.tensors.find(std::string(factor.name));
    if (found != stored.tensors.end() && found->second.type == (is_wide ? "F64" : "F32") &&
        found->second.axes == factor.axes && found->second.bytes.size() == factor.size() * item_size)
      continue;
    throw InputError(
        fmt::format("a {} needs a tensor '{}' of {}, and all in F32 or all in F64; save the layer again",
                    describe(layer.shape), factor.name, fmt::join(factor.axes, " x ")));
  }
  if (stored.tensors.size() != factors.size())
    throw InputError(
        fmt::format("it has tensors that a {} does not; save the layer again", describe(layer.shape)));
  if (is_wide) layer.weights = std::vector<double>();
  std::visit(
      [&](auto& weights) {
        weights.resize(count_weights(layer.shape));
        const auto arrays = split_weights(layer.shape, weights.data());
        for (const Factor& factor : factors)
          std::memcpy(arrays[factor.place], stored.tensors.at(std::string(factor.name)).bytes.data(),
                      factor.size() * item_size);
      },
      layer.weights);
  checked_shape(layer);
  if (stored.metadata.contains("crc32") && stored.metadata.at("crc32") != checksum_of(layer)) {
    throw InputError(
        "the layer is damaged, as it does not match its checksum; copy or save the file again. If you "
        "changed it yourself, remove 'crc32' from the metadata");
  }
  return layer;
}

}  // namespace

void write_layer(OutputFile& file, const Butterfly& layer) {
  const LayerShape shape = checked_shape(layer);
  Safetensors stored;
  stored.metadata = {{format_key, std::to_string(layer_format)},   {"kind", std::string(name_of(shape.kind))},
                     {"inputs", std::to_string(shape.inputs)},     {"outputs", std::to_string(shape.outputs)},
                     {"block", std::to_string(shape.block)},       {"rank", std::to_string(shape.rank)},
                     {"descending", shape.descending ? "1" : "0"}, {"crc32", checksum_of(layer)}};
  std::visit(
      [&](const auto& weights) {
        const auto arrays = split_weights(shape, weights.data());
        for (const Factor& factor : factors_of(shape)) {
          stored.tensors[std::string(factor.name)] = {
              sizeof(weights[0]) == 8 ? "F64" : "F32",
              factor.axes,
              {reinterpret_cast<const char*>(arrays[factor.place]), factor.size() * sizeof(weights[0])}};
        }
      },
      layer.weights);
  write_safetensors(file, stored);
}

Butterfly read_layer(const Source& source) {
  try {
    return stored_layer(parse_safetensors(source.bytes));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", source.name, error.what()));
  }
}

}  // namespace butterfly

void save_butterfly(const Butterfly& layer, const std::string& path) {
  OutputFile file(path);
  butterfly::write_layer(file, layer);
  file.commit();
}

Butterfly load_butterfly(const std::string& path) {
  return butterfly::read_layer(open_source(path, Executor()));
}

}  // namespace lanewise
