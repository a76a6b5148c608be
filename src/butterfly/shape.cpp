#include "butterfly/shape.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace lanewise::butterfly {
namespace {

constexpr std::size_t default_rank = 16, default_pixel_block = 16;

bool has_block(LayerKind kind) { return kind == LayerKind::monarch || kind == LayerKind::pixelfly; }
bool has_rank(LayerKind kind) { return kind == LayerKind::pixelfly || kind == LayerKind::lowrank; }

std::size_t default_block(const LayerShape& shape) {
  if (shape.kind == LayerKind::pixelfly) return default_pixel_block;
  // Monarch has inputs x (block + outputs / block) weights, which is least at the root of the outputs.
  const std::size_t root = std::size_t{1} << std::bit_width(shape.outputs - 1) / 2;
  return std::min(root * root < shape.outputs ? 2 * root : root, std::bit_ceil(shape.inputs));
}

std::vector<Factor> factors_without_bias(const LayerShape& shape) {
  const Factor down{"down", {shape.inputs, shape.rank}, 1}, up{"up", {shape.rank, shape.outputs}, 2};
  const Stacks stacks(shape);
  switch (shape.kind) {
    case LayerKind::butterfly:
      return {{"levels", {stacks.count, stacks.levels, 2, stacks.width}}};
    case LayerKind::rotation:
      return {{"angles", {stacks.count, stacks.levels, stacks.width / 2}}};
    case LayerKind::monarch: {
      const std::size_t blocks = ceil_div(shape.inputs, shape.block);
      return {{"first", {blocks, shape.block, shape.block}},
              {"second", {ceil_div(shape.outputs, shape.block), blocks, shape.block}, 1}};
    }
    case LayerKind::pixelfly: {
      const PixelBlocks blocks(shape);
      return {{"blocks", {blocks.count, blocks.slots, blocks.inputs, blocks.outputs}}, down, up};
    }
    case LayerKind::lowrank:
      return {down, up};
    default:
      return {{"matrix", {shape.inputs, shape.outputs}}};
  }
}

}  // namespace

LayerKind kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name);
  if (found == kind_names.end())
    throw InputError(fmt::format("there is no kind '{:.40}'; use {}", name, fmt::join(kind_names, ", ")));
  return static_cast<LayerKind>(found - kind_names.begin());
}

LayerShape completed(LayerShape shape) {
  if (std::min(shape.inputs, shape.outputs) == 0 || std::max(shape.inputs, shape.outputs) > max_width) {
    throw InputError(fmt::format("a layer has from 1 to {} inputs and outputs, not {} and {}", max_width,
                                 shape.inputs, shape.outputs));
  }
  const auto refuse_option = [&](std::string_view option, std::string_view owners) {
    throw InputError(
        fmt::format("{} is an option of {}, not of {}; leave it out", option, owners, name_of(shape.kind)));
  };
  if (shape.block != 0 && !has_block(shape.kind)) refuse_option("block", "monarch and pixelfly");
  if (shape.rank != 0 && !has_rank(shape.kind)) refuse_option("rank", "pixelfly and lowrank");
  if (shape.descending && !has_levels(shape.kind)) refuse_option("descending", "butterfly and rotation");

  const std::size_t narrower = std::min(shape.inputs, shape.outputs);
  if (has_block(shape.kind) && shape.block == 0) shape.block = default_block(shape);
  if (has_rank(shape.kind) && shape.rank == 0) shape.rank = std::min(default_rank, narrower);
  const std::size_t largest_block = std::max(default_pixel_block, std::bit_ceil(shape.inputs));
  if (has_block(shape.kind) && (!std::has_single_bit(shape.block) || shape.block > largest_block))
    throw InputError(
        fmt::format("block must be a power of two up to {}, not {}", largest_block, shape.block));
  if (shape.rank > narrower)
    throw InputError(fmt::format("rank must be at most {}, the narrower side, not {}", narrower, shape.rank));
  if (count_weights(shape) > max_weights) {
    throw InputError(fmt::format("a {} has {} weights, and the limit is {}; take a kind with fewer",
                                 describe(shape), count_weights(shape), max_weights));
  }
  return shape;
}

std::string describe(const LayerShape& shape) {
  std::vector<std::string> options;
  if (shape.block != 0) options.push_back(fmt::format("block {}", shape.block));
  if (shape.rank != 0) options.push_back(fmt::format("rank {}", shape.rank));
  if (shape.descending) options.emplace_back("descending");
  return fmt::format("{} layer from {} to {} values{}", name_of(shape.kind), shape.inputs, shape.outputs,
                     options.empty() ? "" : fmt::format(" ({})", fmt::join(options, ", ")));
}

std::size_t Factor::size() const {
  return std::accumulate(axes.begin(), axes.end(), std::size_t{1}, std::multiplies());
}

std::vector<Factor> factors_of(const LayerShape& shape) {
  std::vector<Factor> factors = factors_without_bias(shape);
  if (shape.bias) factors.push_back({"bias", {shape.outputs}, bias_place});
  return factors;
}

std::size_t count_weights(const LayerShape& shape) {
  std::size_t count = 0;
  for (const Factor& factor : factors_of(shape)) count += factor.size();
  return count;
}

LayerShape checked_shape(const Butterfly& layer) {
  const LayerShape shape = completed(layer.shape);
  std::visit(
      [&](const auto& weights) {
        if (weights.size() != count_weights(shape)) {
          throw InputError(fmt::format("a {} has {} weights, not {}", describe(shape), count_weights(shape),
                                       weights.size()));
        }
        const auto arrays = split_weights(shape, weights.data());
        for (const Factor& factor : factors_of(shape)) {
          const std::span values(arrays[factor.place], factor.size());
          const auto bad = std::ranges::find_if(values, [](auto value) { return !std::isfinite(value); });
          if (bad == values.end()) continue;
          throw InputError(fmt::format("weight {} of '{}' is {}; fit or train the layer again",
                                       bad - values.begin() + 1, factor.name,
                                       std::isnan(*bad) ? "NaN" : "infinite"));
        }
      },
      layer.weights);
  return shape;
}

}  // namespace lanewise::butterfly
