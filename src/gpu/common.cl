// What every kernel file can use, written once on top of the prelude.
#define NONE 0xFFFFFFFFu
#define LARGEST_FLOAT 3.402823466e38f

// An array of words takes floats or uints alike.
typedef uint word;

FUNCTION ulong global_id(void) { return (ulong)group_id() * GROUP + local_id(); }

// Shares out 0 to count - 1 among a group. All items loop equally often, because PoCL 3.1 miscompiles a loop
// between barriers that some items skip.
#define FOR_EACH(index, count)                                                                 \
  for (uint passed = 0, index = local_id(); passed < (count); passed += GROUP, index += GROUP) \
    if (index < (count))

// A sum that keeps what rounding takes from it (Kahan, 1965): x is the sum, y its excess.
FUNCTION float2 add_carefully(float2 sum, float value) {
  const float corrected = value - sum.y, next = sum.x + corrected;
  return make_float2(next, (next - sum.x) - corrected);
}

// As `Random::bits`.
FUNCTION ulong draw_bits(ulong key, ulong index) {
  ulong x = key + (index + 1) * 0x9E3779B97F4A7C15UL;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9UL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBUL;
  return x ^ (x >> 31);
}
