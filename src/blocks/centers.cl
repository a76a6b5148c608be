// Means of groups of rows, with no atomics. Rows are listed by group and cut into runs; an item sums one
// column of one run. Run and group both rise along the list, so their sum numbers each partial sum. One pass
// over the points, 4 bytes and 2 operations a value, bound by memory.
#define RUN 64

// Sums are of offsets from the group's first row, which keeps them small, and the mean of equal rows exact.
KERNEL sum_runs(IN(float) points, uint count, uint columns, IN(uint) keys, IN(uint) members, IN(uint) starts,
                OUT(float) sums) {
  const ulong run = global_id() / columns;
  if (run * RUN >= count) return;
  const uint column = global_id() % columns, end = min((uint)run * RUN + RUN, count);
  for (uint at = (uint)run * RUN; at < end;) {
    const uint key = keys[at], stop = min(starts[key + 1], end);
    const float origin = points[(ulong)members[starts[key]] * columns + column];
    float sum = 0.0f;
#pragma unroll 8
    for (; at < stop; ++at) sum += points[(ulong)members[at] * columns + column] - origin;
    sums[(run + key) * columns + column] = sum;
  }
}

KERNEL finish_means(IN(float) points, uint columns, IN(uint) members, IN(uint) starts, uint k, IN(float) sums,
                    OUT(float) centers, OUT(float) squared_moves) {
  const ulong at = global_id(), key = at / columns;
  if (key >= k) return;
  const uint column = at % columns, start = starts[key], end = starts[key + 1];
  squared_moves[at] = 0.0f;
  if (start == end) return;
  float2 sum = make_float2(0.0f, 0.0f);
#pragma unroll 8
  for (uint run = start / RUN; run <= (end - 1) / RUN; ++run) {
    sum = add_carefully(sum, sums[(run + key) * columns + column]);
  }
  const float mean = points[(ulong)members[start] * columns + column] + sum.x / (float)(end - start);
  squared_moves[at] = (mean - centers[at]) * (mean - centers[at]);
  centers[at] = mean;
}
