// The probes that need no particular type. Each leaves a result for the host to check.
#define LOADS 16
#define PATH_STEPS 64

// `way` 0 copies a, 1 adds factor times b to it, and 2 multiplies `to` itself by the factor.
KERNEL combine(IN(float4) a, IN(float4) b, float factor, uint way, OUT(float4) to) {
  const ulong i = global_id();
  const float4 x = way == 2 ? to[i] : a[i], y = way == 1 ? b[i] : x;
  const float keep = way == 2 ? 0.0f : 1.0f, k = way == 0 ? 0.0f : factor;
  to[i] = make_float4(keep * x.x + k * y.x, keep * x.y + k * y.y, keep * x.z + k * y.z, keep * x.w + k * y.w);
}

KERNEL chase(IN(uint) words, uint steps, OUT(uint) place) {
  if (global_id() > 0) return;
  uint at = place[0];
  for (uint step = 0; step < steps; ++step) at = words[at];
  place[0] = at;
}

// A stride of 0 takes random places.
KERNEL read_apart(IN(float) values, ulong mask, uint stride, ulong key, OUT(float) sums) {
  float sum = 0.0f;
#pragma unroll
  for (uint i = 0; i < LOADS; ++i) {
    const ulong index = ((ulong)group_id() * LOADS + i) * GROUP + local_id();
    sum += values[(stride == 0 ? draw_bits(key, index) : index * stride) & mask];
  }
  sums[global_id()] = sum;
}

// Neighbouring items take different paths, all equally long.
KERNEL diverge(uint paths, float factor, OUT(float) sums) {
  float x = 0.0f;
  for (uint path = 0; path < paths; ++path) {
    if (local_id() % paths != path) continue;
    for (uint step = 0; step < 4 * PATH_STEPS * (uint)factor; ++step) x = x * factor + (float)(path + 1);
  }
  sums[global_id()] = x / (float)(local_id() % paths + 1);
}

KERNEL add_atomically(uint mask, OUT(uint) counters) {
  atomic_add(counters + ((uint)global_id() & mask), 1u);
}
