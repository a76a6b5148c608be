// The kernel language, for NVRTC. prelude_opencl.cl has the same names and says what they mean.
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong;
typedef long long slong;

// Without a least number of groups, the compiler spills registers to fit more of them. A file
// whose kernels need more than 64 registers defines a lower one.
#define RESIDENT_GROUPS 4
#define KERNEL extern "C" __global__ void __launch_bounds__(GROUP, RESIDENT_GROUPS)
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

// DPX: one instruction each from sm_90 on.
FUNCTION uint add_max_halves(uint a, uint b, uint c) { return __viaddmax_s16x2(a, b, c); }
FUNCTION uint max_of_three_halves(uint a, uint b, uint c) { return __vimax3_s16x2(a, b, c); }
FUNCTION uint low_halves(uint a, uint b) { return __byte_perm(a, b, 0x5410); }
FUNCTION uint high_halves(uint a, uint b) { return __byte_perm(a, b, 0x7632); }

#define atomic_add(target, value) atomicAdd(target, value)
#define atomic_cmpxchg(target, expected, value) atomicCAS(target, expected, value)
#define atomic_max(target, value) atomicMax(target, value)
#define atomic_or(target, value) atomicOr(target, value)
#define atomic_xchg(target, value) atomicExch(target, value)
FUNCTION void atomic_add_wide(ulong* target, uint value) { atomicAdd(target, (ulong)value); }

FUNCTION float lanes_sum(float value, uint width, float* scratch) {
  for (uint gap = width / 2; gap > 0; gap /= 2) value += __shfl_down_sync(0xFFFFFFFFu, value, gap, width);
  return value;
}
