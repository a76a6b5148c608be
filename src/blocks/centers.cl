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

// `lanes` items share a value's runs, which are many where the groups are few.
KERNEL finish_means(IN(float) points, uint columns, IN(uint) members, IN(uint) starts, uint k, IN(float) sums,
                    uint lanes, OUT(float) centers, OUT(float) squared_moves) {
  SHARED float scratch[GROUP];
  const ulong at = global_id() / lanes, key = min(at / columns, (ulong)k);
  const uint lane = local_id() % lanes, column = at % columns, start = starts[key],
             end = starts[min(key + 1, (ulong)k)];
  const uint end_run = start == end ? 0 : (end - 1) / RUN + 1;
  float2 sum = make_float2(0.0f, 0.0f);
#pragma unroll 8
  for (uint run = start / RUN + lane; run < end_run; run += lanes)
    sum = add_carefully(sum, sums[(run + key) * columns + column]);
  const float total = lanes_sum(sum.x, lanes, scratch);
  if (key == k || lane != 0) return;
  const float mean = start == end
                         ? centers[at]
                         : points[(ulong)members[start] * columns + column] + total / (float)(end - start);
  squared_moves[at] = start == end ? 0.0f : (mean - centers[at]) * (mean - centers[at]);
  centers[at] = mean;
}
