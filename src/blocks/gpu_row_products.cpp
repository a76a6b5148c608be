// The table goes to the device once, in float32.
#include "blocks/gpu_arrays.hpp"
#include "blocks/row_products.hpp"

namespace lanewise {
namespace gpu {
namespace {

constexpr Program product_kernels{
    "product.cl",
#include "embedded/product.cl.inc"
};
constexpr std::size_t product_tile = product_kernels.constant("TILE");

/// The left factor, which its two strides can transpose or repeat.
struct Left {
  const Floats& values;
  std::size_t rows, row_stride, term_stride;
};

Floats multiply(const Left& left, const Floats& right) {
  // Fixed, so that the order of the sums depends only on the shape.
  constexpr std::size_t wanted_groups = 4096, fewest_terms = 1024;
  Device& device = right.device();
  const std::size_t terms = right.rows(), width = right.columns();
  const std::size_t tiles = ceil_div(left.rows, product_tile) * ceil_div(width, product_tile);
  const std::size_t slice_terms = std::max(fewest_terms, ceil_div(terms, ceil_div(wanted_groups, tiles)));
  const std::size_t slices = ceil_div(terms, slice_terms);
  Floats parts(device, slices * left.rows, width);
  device.launch(product_kernels, "multiply_slices", {slices * tiles}, left.values, left.rows, left.row_stride,
                left.term_stride, right, width, terms, slice_terms, parts);
  if (slices == 1) return parts;
  Floats sums(device, left.rows, width);
  device.launch(product_kernels, "add_slices", items(sums.size()), parts, sums.size(), slices, sums);
  return sums;
}

Floats upload(const NormalizedRows& data, const Executor& executor) {
  constexpr std::size_t staged_values = 1 << 22, values_per_task = 1 << 15;
  const std::size_t columns = data.columns();
  Floats rows(*executor.device(), data.rows(), columns);
  Matrix<float> stage(std::min(data.rows(), ceil_div(staged_values, columns)), columns);
  for (std::size_t first = 0; first < data.rows(); first += stage.rows()) {
    const std::size_t count = std::min(stage.rows(), data.rows() - first);
    executor.parallel_for(count, ceil_div(values_per_task, columns), [&](std::size_t begin, std::size_t end) {
      data.load(first + begin, first + end, stage[begin], columns);
    });
    rows.write(stage.values().first(count * columns), first * columns);
  }
  return rows;
}

class GpuRowProducts final : public RowProducts {
 public:
  GpuRowProducts(const NormalizedRows& data, float longest, const Executor& executor)
      : device_(*executor.device()), x_(upload(data, executor)), excess_(device_, data.rows()) {
    device_.launch(product_kernels, "shorten_rows", items(x_.rows() * product_kernels.constant("ROW_LANES")),
                   x_, x_.rows(), x_.columns(), longest, excess_);
    const Matrix<float> sums = multiply({filled(device_, 1, 1, 1.0F), 1, 0, 0}, x_).read();
    row_sums_.assign(sums[0], sums[1]);
  }

  Sums gram() override { return transposed_times(x_); }
  Sums gram_times(const Matrix<float>& axes) override { return transposed_times(times(axes)); }

  Matrix<float> project(const Matrix<float>& axes, std::size_t count) override {
    Matrix<float> unpadded(axes.rows(), count);
    for (std::size_t c = 0; c < axes.rows(); ++c) std::copy_n(axes[c], count, unpadded[c]);
    Floats scores = times(unpadded);
    device_.launch(product_kernels, "scale_rows", items(scores.size()), scores, scores.size(), count,
                   excess_);
    return scores.read();
  }

 private:
  Floats times(const Matrix<float>& axes) const {
    return multiply({x_, x_.rows(), x_.columns(), 1}, Floats(device_, axes));
  }

  Sums transposed_times(const Floats& right) const {
    const Matrix<float> products = multiply({x_, x_.columns(), 1, x_.columns()}, right).read();
    Sums sums{{products.rows(), products.columns()}, row_sums_};
    std::ranges::copy(products.values(), sums.products[0]);
    return sums;
  }

  Device& device_;
  Floats x_;
  Floats excess_;
  std::vector<double> row_sums_;
};

}  // namespace
}  // namespace gpu

std::unique_ptr<RowProducts> make_gpu_row_products(const NormalizedRows& data, float longest,
                                                   const Executor& executor) {
  return std::make_unique<gpu::GpuRowProducts>(data, longest, executor);
}

}  // namespace lanewise
