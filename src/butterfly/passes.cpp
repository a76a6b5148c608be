#include "butterfly/passes.hpp"

#include "base/buffer.hpp"
#include "butterfly/gpu.hpp"
#include "butterfly/rows.hpp"

namespace lanewise::butterfly {
namespace {

template <class T>
void add_up_rows(const Backward<T>& pass, const Executor& executor) {
  const auto gradient = packed_rows(pass.output_gradient, pass.shape.outputs);
  executor.parallel_for(gradient.width, 512, [&](std::size_t begin, std::size_t end) {
    const Rows<T> sums{pass.gradients[bias_place] + begin, 0, end - begin};
    std::fill_n(sums.data, sums.width, T{0});
    copy_rows(gradient.columns(begin, sums.width), pass.rows, sums, sums);
  });
}

}  // namespace

template <class T>
void run(const Forward<T>& pass, const Executor& executor) {
  if (pass.rows == 0) return;
  if constexpr (std::is_same_v<T, float>) {
    if (executor.device() != nullptr) return run_from_host(pass, executor);
  }
  prefer_huge_pages(pass.outputs, pass.rows * pass.shape.outputs * sizeof(T));
  has_levels(pass.shape.kind) ? run_levels(pass, executor) : run_steps(pass, executor);
}

template <class T>
void run(const Backward<T>& pass, const Executor& executor) {
  if (pass.rows == 0) {
    for (const Factor& factor : factors_of(pass.shape))
      if (pass.gradients[factor.place] != nullptr)
        std::fill_n(pass.gradients[factor.place], factor.size(), T{0});
    return;
  }
  if constexpr (std::is_same_v<T, float>) {
    if (executor.device() != nullptr) return run_from_host(pass, executor);
  }
  if (pass.gradients[input_place] != nullptr)
    prefer_huge_pages(pass.gradients[input_place], pass.rows * pass.shape.inputs * sizeof(T));
  if (pass.gradients[bias_place] != nullptr) add_up_rows(pass, executor);
  if (!pass.wants_factors() && pass.gradients[input_place] == nullptr) return;
  has_levels(pass.shape.kind) ? run_levels(pass, executor) : run_steps(pass, executor);
}

template void run(const Forward<float>&, const Executor&);
template void run(const Forward<double>&, const Executor&);
template void run(const Backward<float>&, const Executor&);
template void run(const Backward<double>&, const Executor&);

std::size_t work_per_row(const LayerShape& shape) {
  return has_levels(shape.kind) ? Stacks(shape).count * Stacks(shape).weights_each() : count_weights(shape);
}

}  // namespace lanewise::butterfly
