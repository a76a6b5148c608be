// A model of one forward pass in float32 on a Graphcore GC200, and a GPU's roofline. Nothing here is
// measured.
#pragma once

#include "butterfly/shape.hpp"

namespace lanewise::butterfly {

/// The vendor's figures, but for the last, which is assumed.
struct Gc200 {
  static constexpr std::size_t tiles = 1472, tile_bytes = std::size_t{624} * 1024;
  static constexpr double hertz = 1.325e9, matrix_flops = 32, exchange_bytes = 4, barrier_cycles = 150;
  /// A cycle, where the matrix unit cannot be used: one multiply-add on two lanes.
  static constexpr double vector_flops = 4;
};

struct IpuPlan {
  /// A tile's even share of the weights and of the rows' values, and its room for the operands of one phase.
  std::size_t weight_bytes = 0, value_bytes = 0, working_bytes = 0;
  std::size_t barriers = 0;
  double compute_seconds = 0, exchange_seconds = 0;

  std::size_t tile_bytes() const { return weight_bytes + value_bytes + working_bytes; }
  bool fits() const { return tile_bytes() <= Gc200::tile_bytes; }
  double barrier_seconds() const {
    return static_cast<double>(barriers) * Gc200::barrier_cycles / Gc200::hertz;
  }
  double seconds() const { return compute_seconds + exchange_seconds + barrier_seconds(); }
};

/// The quickest way to share the work among the tiles that fits, or else the one with the least memory.
IpuPlan plan_ipu(const LayerShape& shape, std::size_t rows);

struct GpuModel {
  std::string_view name;
  /// From the data sheet, without tensor cores.
  double flops, bytes_per_second, memory_bytes;
};
constexpr std::array<GpuModel, 2> gpu_models{{{"A30", 10.3e12, 933e9, 24e9}, {"H100", 67e12, 3350e9, 80e9}}};

struct Roofline {
  Roofline(const LayerShape& shape, std::size_t rows, const GpuModel& gpu);

  double seconds() const { return std::max(compute_seconds, memory_seconds); }

  /// The weights, the inputs and the outputs, each moved once.
  double bytes;
  double compute_seconds, memory_seconds;
};

}  // namespace lanewise::butterfly
