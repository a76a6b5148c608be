// The layers on a device. A pass's pointers are then the handles of its arrays, and take no arithmetic.
#pragma once

#include "butterfly/passes.hpp"
#include "gpu/array.hpp"

namespace lanewise::butterfly {

/// A kernel's argument that someone else owns.
struct Lent {
  static constexpr std::string_view element = "float";
  const float* handle;

  void* memory() const { return const_cast<float*>(handle); }
};

inline float* handle_of(const gpu::Floats& array) { return static_cast<float*>(array.memory()); }

/// Copies the arrays to the executor's device and back, some rows at a time.
void run_from_host(const Forward<float>& pass, const Executor& executor);
void run_from_host(const Backward<float>& pass, const Executor& executor);

/// Backward they leave out the bias.
void queue_levels(const Forward<float>& pass, gpu::Device& device);
void queue_levels(const Backward<float>& pass, gpu::Device& device);
void queue_steps(const Forward<float>& pass, gpu::Device& device);
void queue_steps(const Backward<float>& pass, gpu::Device& device);

/// Rows of `from_width`, as `pieces` that lie `piece_step` apart and add up, cut or padded to `width`.
void queue_fold(gpu::Device& device, const float* from, std::size_t rows, std::size_t from_width, float* to,
                std::size_t width, std::size_t pieces = 1, std::size_t piece_step = 0);
void queue_row_sum(gpu::Device& device, const float* from, std::size_t rows, std::size_t width, float* to);

}  // namespace lanewise::butterfly
