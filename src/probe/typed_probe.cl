// The probes that depend on a type. The host may define TYPE, an OpenCL vector of LANES of a SCALAR.
#ifndef TYPE
#define TYPE float
#define SCALAR float
#define LANES 1
#define CHAINS 8
#define HELD 16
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

// An item's reads lie `apart`: by a group, or by all items. They wrap round a set of `mask` + 1 of the type.
KERNEL read_values(IN(float) values, ulong mask, ulong apart, OUT(float) sums) {
  GLOBAL const TYPE* typed = (GLOBAL const TYPE*)values;
  const ulong first = (ulong)group_id() * GROUP * (apart == GROUP ? READS : 1) + local_id();
  TYPE sum = typed[first & mask];
#pragma unroll
  for (uint i = 1; i < READS; ++i) sum += typed[(first + i * apart) & mask];
  sums[global_id()] = (float)lane_total(sum);
}

// The sum of an item's values, after each went so many times through x = factor x + 1.
KERNEL add_up_after(IN(float) values, uint steps, float factor, OUT(float) sums) {
  GLOBAL const TYPE* typed = (GLOBAL const TYPE*)values;
  const TYPE a = (TYPE)((SCALAR)factor), b = (TYPE)((SCALAR)1);
  TYPE x[HELD];
#pragma unroll
  for (uint i = 0; i < HELD; ++i) x[i] = typed[((ulong)group_id() * HELD + i) * GROUP + local_id()];
  for (uint step = 0; step < steps; ++step) {
#pragma unroll
    for (uint i = 0; i < HELD; ++i) x[i] = x[i] * a + b;
  }
#pragma unroll
  for (uint i = 1; i < HELD; ++i) x[0] += x[i];
  sums[global_id()] = (float)lane_total(x[0]);
}
