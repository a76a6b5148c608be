// Monarch, pixelfly, low-rank and dense layers as a few block products, which the CPU and the devices share.
#pragma once

#include <array>
#include <vector>

#include "butterfly/contraction.hpp"

namespace lanewise::butterfly {

/// The values that a row passes through.
enum Station : std::size_t { at_input, at_hidden, at_output };
using PerStation = std::array<std::size_t, 3>;

/// One factor, from the values at one station to those at another.
struct Step {
  Station from, to;
  std::size_t place;
  /// Forward, for one row.
  Contraction product;

  /// `pitches` are the steps between rows at each station, of values and of gradients alike.
  Contraction forward(std::size_t rows, const PerStation& pitches) const;
  /// Takes the gradient at `to`, and the factor.
  Contraction backward(std::size_t rows, const PerStation& pitches, bool adds) const;
  /// Takes the values at `from`, and the gradient at `to`.
  Contraction factor_gradient(std::size_t rows, const PerStation& pitches, bool adds) const;
};

struct Steps {
  explicit Steps(const LayerShape& shape);

  /// Whether a later step has written the gradient that this one adds to.
  bool shares_source(std::size_t step) const;

  /// Padded to whole blocks.
  PerStation widths{};
  std::vector<Step> all;
};

}  // namespace lanewise::butterfly
