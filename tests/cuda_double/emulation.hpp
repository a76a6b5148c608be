// Enough of CUDA C++ to run lanewise's kernels on the host. Blocks run last to first, and so do their
// threads, each a fibre that yields at a barrier.
#pragma once

// The system's headers have a narrower idea of this name than the prelude.
#define ulong system_ulong
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include <bit>
#include <utility>
#undef ulong

#define __global__
#define __device__ static
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
#define __shared__ static

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
static struct { unsigned x; } threadIdx, blockIdx, gridDim;

namespace emulation {

constexpr unsigned most_threads = 1024;
static jmp_buf scheduler, fibres[most_threads];
static bool started[most_threads], at_barrier[most_threads];
static void (*body)(void**);
static void** arguments;

static void yield() {
  if (_setjmp(fibres[threadIdx.x]) == 0) _longjmp(scheduler, 1);
}

static void serve() {
  for (;; yield()) body(arguments);
}

static void resume() {
  constexpr size_t stack_bytes = 32 << 10;
  static char stacks[most_threads][stack_bytes];
  static ucontext_t first;
  at_barrier[threadIdx.x] = false;
  if (_setjmp(scheduler) != 0) return;
  if (std::exchange(started[threadIdx.x], true)) _longjmp(fibres[threadIdx.x], 1);
  getcontext(&first);
  first.uc_stack = {stacks[threadIdx.x], 0, stack_bytes};
  makecontext(&first, serve, 0);
  setcontext(&first);
}

static void run(void (*kernel)(void**), unsigned blocks, unsigned threads, void** values) {
  body = kernel;
  arguments = values;
  gridDim.x = blocks;
  for (blockIdx.x = blocks; blockIdx.x-- > 0;) {
    unsigned waiting = 0;
    do {
      waiting = 0;
      for (threadIdx.x = threads; threadIdx.x-- > 0; waiting += at_barrier[threadIdx.x]) resume();
    } while (waiting == threads);
    if (waiting == 0) continue;
    fputs("CUDA double: only some threads reached a barrier\n", stderr);
    abort();
  }
}

template <class... Parameters>
static void call(void (*kernel)(Parameters...), void** values) {
  [&]<size_t... I>(std::index_sequence<I...>) { kernel(*static_cast<Parameters*>(values[I])...); }
  (std::index_sequence_for<Parameters...>());
}

}  // namespace emulation

#define EXPORT_KERNEL(name)                                                                      \
  extern "C" void launch_##name(unsigned blocks, unsigned threads, void** values) {              \
    emulation::run([](void** given) { emulation::call(name, given); }, blocks, threads, values); \
  }

static void __syncthreads() {
  emulation::at_barrier[threadIdx.x] = true;
  emulation::yield();
}

static float __shfl_down_sync(unsigned /*mask*/, float value, unsigned gap, unsigned width) {
  static float offered[emulation::most_threads];
  offered[threadIdx.x] = value;
  __syncthreads();
  if (threadIdx.x % width + gap < width) value = offered[threadIdx.x + gap];
  __syncthreads();
  return value;
}

static float2 make_float2(float x, float y) { return {x, y}; }
static float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }
static unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
static float __uint_as_float(unsigned bits) { return std::bit_cast<float>(bits); }
static float sinpi(float x) { return sin(M_PI * x); }
static float cospi(float x) { return cos(M_PI * x); }
template <class T>
static T rsqrt(T x) {
  return 1 / sqrt(x);
}
static float __fdividef(float a, float b) { return a / b; }

template <class T>
static T min(T a, T b) {
  return a < b ? a : b;
}
template <class T>
static T max(T a, T b) {
  return a < b ? b : a;
}
static unsigned max_of_halves(unsigned a, unsigned b) {
  return static_cast<unsigned short>(max<short>(a, b)) | static_cast<unsigned>(max<short>(a >> 16, b >> 16))
                                                             << 16;
}
static unsigned __vimax3_s16x2(unsigned a, unsigned b, unsigned c) {
  return max_of_halves(max_of_halves(a, b), c);
}
static unsigned __viaddmax_s16x2(unsigned a, unsigned b, unsigned c) {
  return max_of_halves(((a + b) & 0xFFFF) | ((a >> 16) + (b >> 16)) << 16, c);
}
static unsigned __byte_perm(unsigned a, unsigned b, unsigned selector) {
  unsigned chosen = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const unsigned from = selector >> 4 * i & 7;
    chosen |= ((from < 4 ? a : b) >> 8 * (from % 4) & 255) << 8 * i;
  }
  return chosen;
}

template <class T>
static T atomicAdd(T* target, T value) {
  return std::exchange(*target, *target + value);
}
static unsigned atomicMax(unsigned* target, unsigned value) {
  return std::exchange(*target, max(*target, value));
}
static unsigned atomicOr(unsigned* target, unsigned value) { return std::exchange(*target, *target | value); }
static unsigned atomicCAS(unsigned* target, unsigned expected, unsigned value) {
  return std::exchange(*target, *target == expected ? value : *target);
}
static unsigned atomicExch(unsigned* target, unsigned value) { return std::exchange(*target, value); }
