#include "butterfly/gpu.hpp"

#include "butterfly/rows.hpp"

namespace lanewise::butterfly {
namespace {

/// Host arrays' copies on a device, in the places of `Arrays`.
struct Copies {
  Copies(gpu::Device& device, const LayerShape& shape, const Arrays<const float>& given) {
    for (const Factor& factor : factors_of(shape))
      if (given[factor.place] != nullptr)
        arrays[factor.place] = {device, std::span(given[factor.place], factor.size())};
  }
  template <class T>
  Arrays<T> handles() const {
    Arrays<T> all{};
    std::ranges::transform(arrays, all.begin(), handle_of);
    return all;
  }

  std::array<gpu::Floats, 5> arrays;
};

/// The device's memory stays small, and Ctrl-C is heard, however many rows there are.
template <class Body>
void for_each_batch(const LayerShape& shape, std::size_t rows, const Executor& executor, const Body& body) {
  const std::size_t batch = ceil_div(std::size_t{1} << 24, std::max(shape.inputs, shape.outputs));
  for (std::size_t first = 0; first < rows; first += batch) {
    executor.check_cancelled();
    body(first, std::min(batch, rows - first));
  }
}

}  // namespace

void run_resident(const Forward<float>& pass, gpu::Device& device) {
  has_levels(pass.shape.kind) ? queue_levels(pass, device) : queue_steps(pass, device);
}

void run_resident(const Backward<float>& pass, gpu::Device& device) {
  if (pass.gradients[bias_place] != nullptr)
    queue_row_sum(device, pass.output_gradient, pass.rows, pass.shape.outputs, pass.gradients[bias_place]);
  if (!pass.wants_factors() && pass.gradients[input_place] == nullptr) return;
  has_levels(pass.shape.kind) ? queue_levels(pass, device) : queue_steps(pass, device);
}

void run_from_host(const Forward<float>& pass, const Executor& executor) {
  gpu::Device& device = *executor.device();
  const LayerShape& shape = pass.shape;
  Copies given(device, shape, pass.given);
  for_each_batch(shape, pass.rows, executor, [&](std::size_t first, std::size_t rows) {
    given.arrays[input_place] = {
        device, std::span(pass.given[input_place] + first * shape.inputs, rows * shape.inputs)};
    const gpu::Floats outputs(device, rows, shape.outputs);
    run_resident(Forward<float>{shape, rows, given.handles<const float>(), handle_of(outputs)}, device);
    outputs.read_into({pass.outputs + first * shape.outputs, outputs.size()});
  });
}

void run_from_host(const Backward<float>& pass, const Executor& executor) {
  gpu::Device& device = *executor.device();
  const LayerShape& shape = pass.shape;
  Copies given(device, shape, pass.given), gradients(device, shape, {});
  for (const Factor& factor : factors_of(shape))
    if (pass.gradients[factor.place] != nullptr) gradients.arrays[factor.place] = {device, factor.size()};
  for_each_batch(shape, pass.rows, executor, [&](std::size_t first, std::size_t rows) {
    float* const wanted = pass.gradients[input_place];
    if (pass.wants_factors())
      given.arrays[input_place] = {
          device, std::span(pass.given[input_place] + first * shape.inputs, rows * shape.inputs)};
    if (wanted != nullptr) gradients.arrays[input_place] = {device, rows, shape.inputs};
    const gpu::Floats from(device,
                           std::span(pass.output_gradient + first * shape.outputs, rows * shape.outputs));
    run_resident(Backward<float>{shape, rows, given.handles<const float>(), handle_of(from),
                                 gradients.handles<float>()},
                 device);
    if (wanted != nullptr)
      gradients.arrays[input_place].read_into({wanted + first * shape.inputs, rows * shape.inputs});
    for (const Factor& factor : factors_of(shape)) {
      const Rows<float> sums = packed_rows(pass.gradients[factor.place], factor.size());
      if (sums.data == nullptr) continue;
      const Matrix<float> part = gradients.arrays[factor.place].read();
      copy_rows(packed_rows(part[0], sums.width), 1, sums, first > 0 ? sums : Rows<float>());
    }
  });
}

}  // namespace lanewise::butterfly
