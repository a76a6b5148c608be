// A group folds GROUP x PER_ITEM values into one row: 4 bytes and an operation a value, bound by memory.
#define PER_ITEM 32

enum { SUM, MIN, MAX };

FUNCTION float combine(uint reduction, float a, float b) {
  return reduction == SUM ? a + b : reduction == MIN ? fmin(a, b) : fmax(a, b);
}

KERNEL reduce(IN(float) values, ulong count, uint columns, uint reduction, OUT(float) results) {
  SHARED float parts[GROUP];
  const uint me = local_id();
  const ulong first = (ulong)group_id() * GROUP * PER_ITEM + me;
  const float neutral = reduction == SUM ? 0.0f : reduction == MIN ? LARGEST_FLOAT : -LARGEST_FLOAT;
  float total = neutral;
#pragma unroll 8
  for (uint i = 0; i < PER_ITEM; ++i) {
    total = combine(reduction, total, first + i * GROUP < count ? values[first + i * GROUP] : neutral);
  }
  parts[me] = total;
  for (uint gap = GROUP / 2; gap >= columns; gap /= 2) {
    sync_group();
    if (me < gap) parts[me] = combine(reduction, parts[me], parts[me + gap]);
  }
  if (me < columns) results[(ulong)group_id() * columns + me] = parts[me];
}
