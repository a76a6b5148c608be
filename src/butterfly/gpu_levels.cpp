#include "butterfly/gpu.hpp"

namespace lanewise::butterfly {
namespace {

const gpu::Program levels_program{
    "butterfly.cl",
#include "embedded/butterfly.cl.inc"
};

/// As butterfly.cl has them.
constexpr std::size_t device_tile_bits = 12, device_tile_rows = 4;

struct DeviceRows {
  const float* handle;
  std::size_t width;
  /// Of a column's number.
  std::size_t mask = UINT32_MAX;
};

class DeviceLevels {
 public:
  DeviceLevels(gpu::Device& device, const LayerShape& shape, std::size_t rows, const float* stored,
               bool transposed)
      : stacks(shape),
        wide(std::bit_ceil(stacks.count) * stacks.width),
        device_(device),
        shape_(shape),
        rows_(rows),
        wide_bits_(std::countr_zero(wide)),
        descending_(shape.descending != transposed),
        weights_(device, stacks.levels, 2 * wide) {
    const Lent given{stored};
    device.launch(levels_program, "prepare_levels", gpu::items(stacks.levels * wide), given, has_angles(),
                  unsigned{transposed}, stacks.levels, stacks.count, wide_bits_, weights_);
  }

  gpu::Floats room() const { return {device_, rows_, wide}; }
  DeviceRows inputs(const float* handle) const { return {handle, shape_.inputs, stacks.width - 1}; }

  /// The levels from `first` up to `end` in the order of their use, which a tile must be able to hold.
  void forward(std::size_t first, std::size_t end, DeviceRows from, DeviceRows to,
               const float* bias = nullptr) const {
    if (descending_) std::tie(first, end) = std::pair(stacks.levels - end, stacks.levels - first);
    const std::size_t tile = std::size_t{1} << device_tile_bits, span = std::max(tile, wide);
    const Lent source{from.handle}, addend{bias != nullptr ? bias : from.handle};
    Lent target{to.handle};
    device_.launch(levels_program, "levels_forward",
                   {ceil_div(rows_, device_tile_rows * span / wide) * (span / tile)}, source, from.width,
                   from.mask, weights_, wide_bits_, first, end, unsigned{descending_}, rows_, addend,
                   unsigned{bias != nullptr}, target, to.width);
  }

  void forward_all(DeviceRows from, DeviceRows to, const float* bias = nullptr) const {
    if (stacks.levels <= device_tile_bits) return forward(0, stacks.levels, from, to, bias);
    const std::size_t cut = descending_ ? stacks.levels - device_tile_bits : device_tile_bits;
    const gpu::Floats middle = room();
    forward(0, cut, from, {handle_of(middle), wide});
    forward(cut, stacks.levels, {handle_of(middle), wide}, to, bias);
  }

  /// Goes forward again and keeps the input of each pair of levels.
  void backward(DeviceRows input, DeviceRows from, DeviceRows to, float* gradient) const {
    const std::size_t sweeps = ceil_div(stacks.levels, 2);
    std::vector<gpu::Floats> kept;
    const auto input_of = [&](std::size_t sweep) {
      return sweep == 0 ? input : DeviceRows{handle_of(kept[sweep - 1]), wide};
    };
    for (std::size_t sweep = 1; sweep < sweeps; ++sweep) {
      kept.push_back(room());
      forward(2 * sweep - 2, 2 * sweep, input_of(sweep - 1), input_of(sweep));
    }
    const std::size_t part_rows =
        std::max<std::size_t>(16, ceil_div(rows_, ceil_div(std::size_t{1} << 19, wide)));
    gpu::Floats parts(device_, ceil_div(rows_, part_rows), weights_.size());
    const gpu::Floats turns[2] = {room(), room()}, sums(device_, weights_.size());
    const auto level_of = [&](std::size_t step) { return descending_ ? stacks.levels - 1 - step : step; };
    for (std::size_t sweep = sweeps; sweep-- > 0;) {
      const std::size_t last = std::min(2 * sweep + 1, stacks.levels - 1);
      const DeviceRows values = input_of(sweep), next = sweep == 0 && to.handle != nullptr
                                                            ? to
                                                            : DeviceRows{handle_of(turns[sweep % 2]), wide};
      const Lent held{values.handle}, source{from.handle};
      Lent target{next.handle};
      device_.launch(levels_program, "levels_backward",
                     gpu::items(parts.rows() * wide / (last > 2 * sweep ? 4 : 2)), held, values.width,
                     values.mask, source, from.width, weights_, wide_bits_, stacks.levels,
                     level_of(2 * sweep), level_of(last), rows_, part_rows, target, next.width, parts);
      from = next;
    }
    queue_row_sum(device_, handle_of(parts), parts.rows(), parts.columns(), handle_of(sums));
    Lent target{gradient};
    device_.launch(levels_program, "collect_levels", gpu::items(stacks.levels * wide), sums, weights_,
                   has_angles(), stacks.levels, stacks.count, wide_bits_, target);
  }

  const Stacks stacks;
  const std::size_t wide;

 private:
  unsigned has_angles() const { return shape_.kind == LayerKind::rotation ? 1 : 0; }

  gpu::Device& device_;
  LayerShape shape_;
  std::size_t rows_, wide_bits_;
  bool descending_;
  gpu::Floats weights_;
};

}  // namespace

void queue_levels(const Forward<float>& pass, gpu::Device& device) {
  const DeviceLevels levels(device, pass.shape, pass.rows, pass.given[0], false);
  levels.forward_all(levels.inputs(pass.given[input_place]), {pass.outputs, pass.shape.outputs},
                     pass.given[bias_place]);
}

void queue_levels(const Backward<float>& pass, gpu::Device& device) {
  const DeviceLevels levels(device, pass.shape, pass.rows, pass.given[0], !pass.wants_factors());
  float* const wanted = pass.gradients[input_place];
  const bool folds = wanted != nullptr && levels.stacks.count > 1;
  const gpu::Floats shares = folds ? levels.room() : gpu::Floats();
  const DeviceRows from{pass.output_gradient, pass.shape.outputs};
  const DeviceRows to =
      folds ? DeviceRows{handle_of(shares), levels.wide} : DeviceRows{wanted, pass.shape.inputs};
  if (pass.wants_factors())
    levels.backward(levels.inputs(pass.given[input_place]), from, to, pass.gradients[0]);
  else
    levels.forward_all(from, to);
  if (folds)
    queue_fold(device, to.handle, pass.rows, to.width, wanted, pass.shape.inputs, levels.stacks.count,
               levels.stacks.width);
}

}  // namespace lanewise::butterfly
