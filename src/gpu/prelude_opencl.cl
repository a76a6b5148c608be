// The kernel language, for OpenCL 1.2. Every work-group has GROUP items, in one dimension.
typedef long slong;

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define FUNCTION static inline __attribute__((always_inline))
// A kernel's arrays, of which no two overlap unless both are IN. A function takes them as GLOBAL pointers.
#define IN(type) __global const type* restrict
#define OUT(type) __global type* restrict
#define GLOBAL __global
// A work-group's own memory: SHARED declares it, and LOCAL points into it.
#define SHARED __local
#define LOCAL __local

FUNCTION uint local_id(void) { return get_local_id(0); }
FUNCTION uint group_id(void) { return get_group_id(0); }
FUNCTION uint group_count(void) { return get_num_groups(0); }
// Orders SHARED memory only.
#define sync_group() barrier(CLK_LOCAL_MEM_FENCE)

#define make_float2(x, y) ((float2)(x, y))
#define make_float4(x, y, z, w) ((float4)(x, y, z, w))
// To a few units in the last place.
#define quick_divide(a, b) native_divide(a, b)

// On the two signed 16-bit halves of words: max(a + b, c), where the sum wraps, and max(a, b, c).
FUNCTION uint add_max_halves(uint a, uint b, uint c) {
  return as_uint(max(as_short2(as_ushort2(a) + as_ushort2(b)), as_short2(c)));
}
FUNCTION uint max_of_three_halves(uint a, uint b, uint c) {
  return as_uint(max(max(as_short2(a), as_short2(b)), as_short2(c)));
}
// That half of a, and above it that of b.
FUNCTION uint low_halves(uint a, uint b) { return (a & 0xFFFF) | b << 16; }
FUNCTION uint high_halves(uint a, uint b) { return a >> 16 | (b & 0xFFFF0000); }

// The sum is whole once the kernel has ended. Two words with a carry need no extension.
FUNCTION void atomic_add_wide(__global ulong* target, uint value) {
  volatile __global uint* words = (volatile __global uint*)target;
  if (atomic_add(words, value) > ~value) atomic_add(words + 1, 1u);
}

// Gives the first of each `width` items their sum; `width` is a power of two up to 32. The whole group calls
// it, with GROUP floats of scratch.
FUNCTION float lanes_sum(float value, uint width, LOCAL float* scratch) {
  scratch[local_id()] = value;
  sync_group();
  if (local_id() % width == 0) {
    for (uint lane = 1; lane < width; ++lane) value += scratch[local_id() + lane];
  }
  sync_group();
  return value;
}
