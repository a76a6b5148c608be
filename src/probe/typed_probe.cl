// The probes that depend on a type. The host may define TYPE, an OpenCL vector of LANES of a SCALAR.
#ifndef TYPE
#define TYPE float
#define SCALAR float
#define LANES 1
#define CHAINS 8
#endif
#define CHAIN_LENGTH 512
#define READS 16

FUNCTION SCALAR lane_total(TYPE value) {
  union {
    TYPE all;
    SCALAR each[LANES];
  } own;
  own.all = value;
  SCALAR sum = own.each[0];
#pragma unroll
  for (uint lane = 1; lane < LANES; ++lane) sum += own.each[lane];
  return sum;
}

// Each lane of each chain goes through x = factor x + addend, from the chain's number.
KERNEL run_chains(uint factor, uint addend, OUT(float) sums) {
  const TYPE a = (TYPE)((SCALAR)factor), b = (TYPE)((SCALAR)addend);
  TYPE x[CHAINS];
#pragma unroll
  for (uint c = 0; c < CHAINS; ++c) x[c] = (TYPE)((SCALAR)(c + (factor - 1) * local_id()));
#pragma unroll 16
  for (uint step = 0; step < CHAIN_LENGTH; ++step) {
#pragma unroll
    for (uint c = 0; c < CHAINS; ++c) x[c] = x[c] * a + b;
  }
#pragma unroll
  for (uint c = 1; c < CHAINS; ++c) x[0] += x[c];
  sums[global_id()] = (float)lane_total(x[0]);
}

// A group reads one stretch; the stretches wrap round a working set of `mask` + 1 of the type.
KERNEL read_values(IN(float) values, ulong mask, OUT(float) sums) {
  GLOBAL const TYPE* typed = (GLOBAL const TYPE*)values;
  const ulong first = (ulong)group_id() * GROUP * READS + local_id();
  TYPE sum = typed[first & mask];
#pragma unroll
  for (uint i = 1; i < READS; ++i) sum += typed[(first + i * GROUP) & mask];
  sums[global_id()] = (float)lane_total(sum);
}
