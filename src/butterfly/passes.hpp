// A layer's forward and backward passes. Their shapes are completed, and their arrays lie row after row.
#pragma once

#include "butterfly/shape.hpp"

namespace lanewise::butterfly {

template <class T>
struct Forward {
  LayerShape shape;
  std::size_t rows = 0;
  Arrays<const T> given{};
  T* outputs = nullptr;
};

template <class T>
struct Backward {
  LayerShape shape;
  std::size_t rows = 0;
  /// The bias is never read, and the input only for the factors' gradients.
  Arrays<const T> given{};
  const T* output_gradient = nullptr;
  /// Each is overwritten, or null if it is not wanted.
  Arrays<T> gradients{};

  bool wants_factors() const { return gradients[0] || gradients[1] || gradients[2]; }
};

/// On the executor's device, if it has one: the arrays then travel there and back. A device takes only float.
template <class T>
void run(const Forward<T>& pass, const Executor& executor);
template <class T>
void run(const Backward<T>& pass, const Executor& executor);

/// For one row or more, and the handles of arrays on the device. These only queue their work.
void run_resident(const Forward<float>& pass, gpu::Device& device);
void run_resident(const Backward<float>& pass, gpu::Device& device);

/// The CPU's passes for the two families of kinds. Backward they leave out the bias.
template <class T>
void run_levels(const Forward<T>& pass, const Executor& executor);
template <class T>
void run_levels(const Backward<T>& pass, const Executor& executor);
template <class T>
void run_steps(const Forward<T>& pass, const Executor& executor);
template <class T>
void run_steps(const Backward<T>& pass, const Executor& executor);

/// About how many multiply-adds a row takes forward.
std::size_t work_per_row(const LayerShape& shape);

}  // namespace lanewise::butterfly
