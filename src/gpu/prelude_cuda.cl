// The kernel language, for NVRTC. prelude_opencl.cl has the same names and says what they mean.
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong;
typedef long long slong;

// Without a least number of groups, the compiler spills registers to fit more of them.
#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP, 4)
#define FUNCTION __device__ __forceinline__
#define IN(type) const type* __restrict__
#define OUT(type) type* __restrict__
#define GLOBAL
#define SHARED __shared__
#define LOCAL

FUNCTION uint local_id() { return threadIdx.x; }
FUNCTION uint group_id() { return blockIdx.x; }
FUNCTION uint group_count() { return gridDim.x; }
FUNCTION void sync_group() { __syncthreads(); }

FUNCTION uint as_uint(float value) { return __float_as_uint(value); }
FUNCTION float as_float(uint bits) { return __uint_as_float(bits); }
FUNCTION float clamp(float value, float low, float high) { return fmin(fmax(value, low), high); }
FUNCTION float quick_divide(float a, float b) { return __fdividef(a, b); }

#define atomic_add(target, value) atomicAdd(target, value)
#define atomic_max(target, value) atomicMax(target, value)
#define atomic_or(target, value) atomicOr(target, value)
#define atomic_xchg(target, value) atomicExch(target, value)
FUNCTION void atomic_add_wide(ulong* target, uint value) { atomicAdd(target, (ulong)value); }

FUNCTION float lanes_sum(float value, uint width, float* scratch) {
  for (uint gap = width / 2; gap > 0; gap /= 2) value += __shfl_down_sync(0xFFFFFFFFu, value, gap, width);
  return value;
}
