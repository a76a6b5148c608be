// What a layer's shape implies: its defaults, its padded widths and its factors.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <vector>

#include "base/executor.hpp"
#include "lanewise/butterfly.hpp"

namespace lanewise::butterfly {

constexpr std::size_t max_width = std::size_t{1} << 20;
constexpr std::size_t max_weights = std::size_t{1} << 31;

/// In the order of `LayerKind`.
constexpr std::array<std::string_view, 6> kind_names{"butterfly", "rotation", "monarch",
                                                     "pixelfly",  "lowrank",  "dense"};
inline std::string_view name_of(LayerKind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }
LayerKind kind_named(std::string_view name);

/// With its defaults filled in. Throws an `InputError` for a shape that cannot be.
LayerShape completed(LayerShape shape);

/// Such as "monarch layer from 784 to 1024 values (block 32)".
std::string describe(const LayerShape& shape);

constexpr bool has_levels(LayerKind kind) {
  return kind == LayerKind::butterfly || kind == LayerKind::rotation;
}

/// The inputs are padded with zeros to `width`. Each stack is a whole butterfly, and gives `width` outputs.
struct Stacks {
  explicit Stacks(const LayerShape& shape)
      : width(std::bit_ceil(std::max<std::size_t>(shape.inputs, 2))),
        levels(std::countr_zero(width)),
        count(ceil_div(shape.outputs, width)) {}

  /// Output i of a level is `own[i] * x[i] + other[i] * x[i ^ (1 << level)]`; `other` follows `own`.
  std::size_t weights_each() const { return levels * 2 * width; }

  std::size_t width, levels, count;
};

/// Pixelfly cuts both sides into `count` blocks. Output block n reads the input blocks `n ^ flip_of(slot)`.
struct PixelBlocks {
  explicit PixelBlocks(const LayerShape& shape)
      : count(std::bit_ceil(ceil_div(std::min(shape.inputs, shape.outputs), shape.block))),
        slots(std::bit_width(count)),
        inputs(ceil_div(shape.inputs, count)),
        outputs(ceil_div(shape.outputs, count)) {}

  std::size_t count, slots, inputs, outputs;
};

constexpr std::size_t flip_of(std::size_t slot) { return (std::size_t{1} << slot) >> 1; }

/// A layer's arrays have these places: up to three factors, the bias, and the rows that it takes.
constexpr std::size_t bias_place = 3, input_place = 4;
template <class T>
using Arrays = std::array<T*, 5>;

struct Factor {
  std::string_view name;
  std::vector<std::size_t> axes;
  std::size_t place = 0;

  std::size_t size() const;
};

/// Of a completed shape, with the bias last.
std::vector<Factor> factors_of(const LayerShape& shape);
std::size_t count_weights(const LayerShape& shape);

/// The factors within `Butterfly::weights`.
template <class T>
Arrays<T> split_weights(const LayerShape& shape, T* weights) {
  Arrays<T> arrays{};
  for (const Factor& factor : factors_of(shape)) {
    arrays[factor.place] = weights;
    weights += factor.size();
  }
  return arrays;
}

/// As NumPy promotes with float32.
inline bool needs_float64(const MatrixView& view) {
  return std::visit([]<class T>(const T*) { return sizeof(T) >= 4 && !std::is_same_v<T, float>; }, view.data);
}

/// The layer's completed shape. Throws unless its weights are as many as that needs, and finite.
LayerShape checked_shape(const Butterfly& layer);

}  // namespace lanewise::butterfly
