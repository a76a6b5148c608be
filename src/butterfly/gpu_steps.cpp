#include "butterfly/gpu.hpp"
#include "butterfly/steps.hpp"

namespace lanewise::butterfly {
namespace {

const gpu::Program contraction_program{
    "contraction.cl",
#include "embedded/contraction.cl.inc"
};

struct DeviceProduct {
  Contraction shape;
  const float *left, *right;
  float* result;
  const float* bias = nullptr;
  std::size_t bias_count = 0;
  /// Each has a result of this size.
  std::size_t slices = 1, slice_size = 0;

  std::size_t items_each() const {
    return shape.blocks * ceil_div(shape.columns, 4) * ceil_div(shape.rows, 4) *
           (shape.result.slot == 0 ? 1 : shape.slots);
  }

  void queue(gpu::Device& device) const {
    const Contraction& c = shape;
    const Lent a{left}, b{right}, addend{bias != nullptr ? bias : left};
    Lent target{result};
    device.launch(contraction_program, "contract", gpu::items(items_each() * slices), c.blocks, c.slots,
                  c.rows, c.columns, c.terms, ceil_div(c.terms, slices), unsigned{c.is_interleaved()},
                  unsigned{c.left.flips} + 2 * unsigned{c.right.flips}, unsigned{c.adds}, a, c.left.block,
                  c.left.row, c.left.column, b, c.right.block, c.right.slot, c.right.row, c.right.column,
                  addend, bias != nullptr ? bias_count : 0, target, c.result.block, c.result.slot,
                  c.result.row, c.result.column, slice_size);
  }
};

/// The caller's arrays where they have the full width, and room of its own elsewhere.
class DeviceStations {
 public:
  DeviceStations(gpu::Device& device, const Steps& steps, const LayerShape& shape, std::size_t rows,
                 const float* input, const float* output)
      : device_(device),
        rows_(rows),
        widths_(steps.widths),
        given_widths_{shape.inputs, 0, shape.outputs},
        given_{const_cast<float*>(input), nullptr, const_cast<float*>(output)} {}

  float* operator[](Station station) {
    if (is_given(station)) return given_[station];
    if (own_[station].size() == 0) own_[station] = {device_, rows_, widths_[station]};
    return handle_of(own_[station]);
  }
  void fetch(Station station) {
    if (!is_given(station))
      queue_fold(device_, given_[station], rows_, given_widths_[station], (*this)[station], widths_[station]);
  }
  void deliver(Station station) {
    if (!is_given(station))
      queue_fold(device_, (*this)[station], rows_, widths_[station], given_[station], given_widths_[station]);
  }

 private:
  bool is_given(Station station) const {
    return given_[station] != nullptr && widths_[station] == given_widths_[station];
  }

  gpu::Device& device_;
  std::size_t rows_;
  PerStation widths_, given_widths_;
  std::array<float*, 3> given_;
  std::array<gpu::Floats, 3> own_;
};

/// A result of this size may be too small to fill the device, so slices of the terms are summed apart.
void queue_in_slices(gpu::Device& device, DeviceProduct product, std::size_t size) {
  const std::size_t terms = product.shape.terms;
  product.slices =
      ceil_div(terms, std::max<std::size_t>(32, ceil_div(terms, ceil_div(1 << 17, product.items_each()))));
  if (product.slices == 1) return product.queue(device);
  const gpu::Floats parts(device, product.slices, size);
  float* const whole = std::exchange(product.result, handle_of(parts));
  product.slice_size = size;
  product.queue(device);
  queue_row_sum(device, product.result, product.slices, size, whole);
}

/// The narrowing products of a low rank have few results and many terms.
void queue_product(gpu::Device& device, const DeviceProduct& product) {
  const Contraction& c = product.shape;
  const bool is_plain = c.blocks == 1 && c.result.row == c.columns && !c.adds && product.bias == nullptr;
  is_plain&& c.terms > c.columns ? queue_in_slices(device, product, c.rows * c.columns)
                                 : product.queue(device);
}

}  // namespace

void queue_fold(gpu::Device& device, const float* from, std::size_t rows, std::size_t from_width, float* to,
                std::size_t width, std::size_t pieces, std::size_t piece_step) {
  const Lent source{from};
  Lent target{to};
  device.launch(contraction_program, "add_strided", gpu::items(rows * width), source, rows * from_width,
                from_width, pieces, piece_step, from_width, rows, target, width);
}

void queue_row_sum(gpu::Device& device, const float* from, std::size_t rows, std::size_t width, float* to) {
  constexpr std::size_t at_once = 64;
  const std::size_t sums = ceil_div(rows, at_once);
  const gpu::Floats parts = sums > 1 ? gpu::Floats(device, sums, width) : gpu::Floats();
  const Lent source{from};
  Lent target{sums > 1 ? handle_of(parts) : to};
  device.launch(contraction_program, "add_strided", gpu::items(sums * width), source, rows * width,
                at_once * width, at_once, width, width, sums, target, width);
  if (sums > 1) queue_row_sum(device, handle_of(parts), sums, width, to);
}

void queue_steps(const Forward<float>& pass, gpu::Device& device) {
  const Steps steps(pass.shape);
  DeviceStations values(device, steps, pass.shape, pass.rows, pass.given[input_place], pass.outputs);
  values.fetch(at_input);
  for (const Step& step : steps.all) {
    queue_product(device, {step.forward(pass.rows, steps.widths), values[step.from], pass.given[step.place],
                           values[step.to], &step == &steps.all.back() ? pass.given[bias_place] : nullptr,
                           pass.shape.outputs});
  }
  values.deliver(at_output);
}

void queue_steps(const Backward<float>& pass, gpu::Device& device) {
  const Steps steps(pass.shape);
  DeviceStations values(device, steps, pass.shape, pass.rows, pass.given[input_place], nullptr);
  DeviceStations gradients(device, steps, pass.shape, pass.rows, pass.gradients[input_place],
                           pass.output_gradient);
  if (pass.wants_factors()) values.fetch(at_input);
  gradients.fetch(at_output);
  for (std::size_t i = steps.all.size(); i-- > 0;) {
    const Step& step = steps.all[i];
    if (step.to == at_hidden && pass.wants_factors())
      queue_product(device, {step.forward(pass.rows, steps.widths), values[at_input], pass.given[step.place],
                             values[at_hidden]});
    if (step.from == at_input && pass.gradients[input_place] == nullptr) continue;
    queue_product(device, {step.backward(pass.rows, steps.widths, steps.shares_source(i)), gradients[step.to],
                           pass.given[step.place], gradients[step.from]});
  }
  if (pass.gradients[input_place] != nullptr) gradients.deliver(at_input);
  for (const Step& step : steps.all) {
    if (pass.gradients[step.place] == nullptr) continue;
    const Contraction& each = step.product;
    queue_in_slices(device,
                    {step.factor_gradient(pass.rows, steps.widths, false), values[step.from],
                     gradients[step.to], pass.gradients[step.place]},
                    each.blocks * each.slots * each.terms * each.columns);
  }
}

}  // namespace lanewise::butterfly
