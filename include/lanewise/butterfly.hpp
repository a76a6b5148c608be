// Structured layers that stand in for a dense matrix: fitting, applying and storing them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "lanewise/context.hpp"
#include "lanewise/matrix.hpp"

namespace lanewise {

/// `rotation` is a butterfly with one angle a block. The last two are baselines.
enum class LayerKind { butterfly, rotation, monarch, pixelfly, lowrank, dense };

struct LayerShape {
  LayerKind kind = LayerKind::butterfly;
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  /// Of monarch and pixelfly: a power of two, or 0 for the default.
  std::size_t block = 0;
  /// Of pixelfly and lowrank; 0 takes the default.
  std::size_t rank = 0;
  /// Of butterfly and rotation: the level that pairs the farthest values comes first.
  bool descending = false;
  bool bias = false;
};

struct Butterfly {
  LayerShape shape;
  /// The factors one after another, as docs/butterfly.md lists them, and then the bias.
  std::variant<std::vector<float>, std::vector<double>> weights;
};

struct ButterflyOptions {
  /// butterfly, monarch, pixelfly or lowrank.
  LayerKind kind = LayerKind::butterfly;
  std::size_t block = 0;
  std::size_t rank = 0;
  std::uint64_t seed = 0;
};

struct ButterflyResult {
  /// In float32 if that holds all values of the matrix's type, and else in float64.
  Butterfly layer;
  /// The Frobenius norm of the difference, over that of the matrix.
  double relative_error = 0;
  /// The highest rank that has no more weights than the layer, but at least 1, and the error at that rank.
  std::size_t low_rank = 0;
  double low_rank_error = 0;
  /// If not, a note says why.
  bool worth_it = false;
  Report report;
};

/// The matrix is outputs x inputs, as a linear layer has it. This runs on the CPU.
ButterflyResult fit_butterfly(const MatrixView& matrix, const ButterflyOptions& options = {},
                              const Context& context = {});

/// outputs = rows times the layer's matrix transposed, plus its bias, row after row. The outputs' type sets
/// the precision, but a device computes in float32.
Report apply_butterfly(const Butterfly& layer, const MatrixView& rows, std::span<float> outputs,
                       const Context& context = {});
Report apply_butterfly(const Butterfly& layer, const MatrixView& rows, std::span<double> outputs,
                       const Context& context = {});

/// As safetensors.
void save_butterfly(const Butterfly& layer, const std::string& path);
Butterfly load_butterfly(const std::string& path);

}  // namespace lanewise
