// Scan and radix sort. A group takes a tile of GROUP x PER_ITEM words, and no group ever waits for another.
// A scan moves 16 bytes a word; a pass of the sort moves 20 bytes a pair for 4 bits. Memory binds both.
#define PER_ITEM 8
#define DIGIT_BITS 4
#define TILE (GROUP * PER_ITEM)
#define DIGITS (1 << DIGIT_BITS)
#define RAKE 16
#define SCRATCH (GROUP + 2 * GROUP / RAKE)

// The sum of the earlier items' values. A few items each walk a run, which is padded against bank conflicts.
FUNCTION uint sum_before(uint value, LOCAL uint* scratch) {
  const uint me = local_id(), run = me / RAKE;
  LOCAL uint* totals = scratch + GROUP + GROUP / RAKE;
  scratch[me + run] = value;
  sync_group();
  if (me < GROUP / RAKE) {
    uint total = 0;
    for (uint i = me * (RAKE + 1); i < me * (RAKE + 1) + RAKE; ++i) {
      const uint next = scratch[i];
      scratch[i] = total;
      total += next;
    }
    totals[me] = total;
  }
  sync_group();
  uint sum = scratch[me + run];
  for (uint earlier = 0; earlier < run; ++earlier) sum += totals[earlier];
  return sum;
}

KERNEL scan_tiles(OUT(uint) values, ulong count, OUT(uint) totals) {
  SHARED uint scratch[SCRATCH];
  const ulong first = global_id() * PER_ITEM;
  uint before[PER_ITEM], total = 0;
#pragma unroll
  for (uint i = 0; i < PER_ITEM; ++i) {
    before[i] = total;
    total += first + i < count ? values[first + i] : 0;
  }
  const uint offset = sum_before(total, scratch);
#pragma unroll
  for (uint i = 0; i < PER_ITEM; ++i) {
    if (first + i < count) values[first + i] = offset + before[i];
  }
  if (local_id() == GROUP - 1) totals[group_id()] = offset + total;
}

KERNEL add_tile_offsets(OUT(uint) values, ulong count, IN(uint) offsets) {
  if (global_id() < count) values[global_id()] += offsets[global_id() / TILE];
}

FUNCTION uint digit_of(uint key, uint shift) { return (key >> shift) % DIGITS; }

// `counts` is digits x tiles, so that its scan gives each tile the place of each of its digits.
KERNEL count_digits(IN(uint) keys, uint count, uint shift, OUT(uint) counts) {
  SHARED uint own[DIGITS];
  const uint me = local_id();
  if (me < DIGITS) own[me] = 0;
  sync_group();
#pragma unroll
  for (uint i = 0; i < PER_ITEM; ++i) {
    const ulong at = (ulong)group_id() * TILE + i * GROUP + me;
    if (at < count) atomic_add(own + digit_of(keys[at], shift), 1u);
  }
  sync_group();
  if (me < DIGITS) counts[me * group_count() + group_id()] = own[me];
}

// Sorts the tile in local memory first, so that each digit's pairs leave as one run.
KERNEL move_by_digit(IN(uint) keys, IN(uint) values, uint count, uint shift, IN(uint) places,
                     OUT(uint) moved_keys, OUT(uint) moved_values) {
  SHARED ushort ranks[DIGITS * GROUP];
  SHARED uint tile_keys[TILE], tile_values[TILE], scratch[SCRATCH];
  const uint me = local_id();
  const ulong first = global_id() * PER_ITEM;
  for (uint digit = 0; digit < DIGITS; ++digit) ranks[digit * GROUP + me] = 0;
  uint key[PER_ITEM], own_rank[PER_ITEM];
#pragma unroll
  for (uint i = 0; i < PER_ITEM; ++i) {
    // Padding has the highest digit and comes last, so it stays last.
    key[i] = first + i < count ? keys[first + i] : NONE;
    own_rank[i] = ranks[digit_of(key[i], shift) * GROUP + me]++;
  }
  sync_group();
  uint total = 0;
  for (uint i = 0; i < DIGITS; ++i) total += ranks[me * DIGITS + i];
  uint rank = sum_before(total, scratch);
  for (uint i = 0; i < DIGITS; ++i) {
    const uint next = ranks[me * DIGITS + i];
    ranks[me * DIGITS + i] = (ushort)rank;
    rank += next;
  }
  sync_group();
#pragma unroll
  for (uint i = 0; i < PER_ITEM; ++i) {
    const uint place = ranks[digit_of(key[i], shift) * GROUP + me] + own_rank[i];
    tile_keys[place] = key[i];
    tile_values[place] = first + i < count ? values[first + i] : 0;
  }
  sync_group();
  for (uint at = me; at < TILE && (ulong)group_id() * TILE + at < count; at += GROUP) {
    const uint digit = digit_of(tile_keys[at], shift);
    const uint place = places[digit * group_count() + group_id()] + at - ranks[digit * GROUP];
    moved_keys[place] = tile_keys[at];
    moved_values[place] = tile_values[at];
  }
}

KERNEL find_starts(IN(uint) sorted, uint count, uint highest_key, OUT(uint) starts) {
  if (global_id() > highest_key) return;
  uint low = 0, high = count;
  while (low < high) {
    const uint middle = low + (high - low) / 2;
    if (sorted[middle] < global_id()) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  starts[global_id()] = low;
}
