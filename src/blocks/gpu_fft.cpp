#include "blocks/gpu_fft.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace lanewise::gpu {
namespace {

constexpr Program fft_kernels{
    "fft.cl",
#include "embedded/fft.cl.inc"
};
static_assert(fft_kernels.constant("LONGEST") == Fft::longest);

double angle_of(std::size_t turn) { return 2 * std::numbers::pi * static_cast<double>(turn) / Fft::longest; }

void check_length(std::size_t length) {
  if (!std::has_single_bit(length) || length > Fft::longest)
    throw std::logic_error("an FFT's length must be a power of two that fits local memory");
}

}  // namespace

Fft::Fft(Device& device) {
  Matrix<float> turns(longest, 2);
  for (std::size_t k = 0; k < longest; ++k) {
    turns[k][0] = static_cast<float>(std::cos(angle_of(k)));
    turns[k][1] = static_cast<float>(-std::sin(angle_of(k)));
  }
  turns_ = Floats(device, turns);
}

void Fft::transform(Floats& rows, bool inverse) const {
  check_length(rows.columns() / 2);
  rows.device().launch(fft_kernels, "transform_rows", {rows.rows()}, rows, rows.columns() / 2,
                       inverse ? -1.0F : 1.0F, turns_);
}

GridConvolution::GridConvolution(Device& device, std::size_t largest_side,
                                 const std::function<double(double)>& filter)
    : largest_side_(largest_side),
      fft_(device),
      spectrum_(device, largest_side + 1, largest_side + 1),
      halfway_(device, largest_side + 1, 2 * largest_side) {
  check_length(2 * largest_side);
  std::vector<float> weights(Fft::longest / 2 + 1);
  for (std::size_t k = 0; k < weights.size(); ++k) weights[k] = static_cast<float>(filter(angle_of(k)));
  filter_ = Floats(device, weights);
}

void GridConvolution::apply(const Indices& shape, const Floats& quadrant, Floats& grid) {
  Device& device = grid.device();
  const WorkGroups lines = device.enough_of(largest_side_ + 1), pairs = device.enough_of(largest_side_ / 2);
  device.launch(fft_kernels, "transform_even", lines, shape, quadrant, filter_, fft_.turns(), halfway_);
  device.launch(fft_kernels, "transform_even", lines, shape, halfway_, filter_, fft_.turns(), spectrum_);
  device.launch(fft_kernels, "rows_forward", pairs, shape, grid, fft_.turns(), halfway_);
  device.launch(fft_kernels, "filter_columns", lines, shape, spectrum_, fft_.turns(), halfway_);
  device.launch(fft_kernels, "rows_back", pairs, shape, halfway_, fft_.turns(), grid);
}

}  // namespace lanewise::gpu
