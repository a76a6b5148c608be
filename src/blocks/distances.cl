// Squared distances in tiles of 64 queries x 64 targets, 4 x 4 in each item's registers, fused with what is
// wanted of them. A pair of coordinates costs a subtraction, a multiply-add and 1/8 byte from cache, and
// arithmetic binds it. The usual |a|^2 - 2ab + |b|^2 would cancel for tight, far-off groups.
#undef RESIDENT_GROUPS
#define RESIDENT_GROUPS 3
#define TILE 64
#define DEPTH 16
#define ACROSS (TILE / 4)
// In float4s. A slab holds DEPTH columns of a tile's rows, column after column.
#define PITCH (ACROSS + 1)
#define SLAB (DEPTH * PITCH)

// An item's four values of a slab: one column, of rows that lie GROUP / DEPTH apart.
FUNCTION float4 fetch_slab(GLOBAL const float* rows, uint first, uint end, uint columns, uint column) {
  const uint row = first + local_id() / DEPTH, apart = GROUP / DEPTH;
  column += local_id() % DEPTH;
  const uint last = column < columns ? end : 0, step = apart * columns;
  GLOBAL const float* own = rows + (ulong)row * columns + column;
  return make_float4(row < last ? own[0] : 0.0f, row + apart < last ? own[step] : 0.0f,
                     row + 2 * apart < last ? own[2 * step] : 0.0f,
                     row + 3 * apart < last ? own[3 * step] : 0.0f);
}

FUNCTION void store_slab(float4 values, LOCAL float4* slab) {
  const uint apart = GROUP / DEPTH;
  LOCAL float* own = (LOCAL float*)slab + local_id() % DEPTH * 4 * PITCH + local_id() / DEPTH;
  own[0] = values.x, own[apart] = values.y, own[2 * apart] = values.z, own[3 * apart] = values.w;
}

FUNCTION float4 add_squares(float4 sums, float4 queries, float target) {
  const float x = queries.x - target, y = queries.y - target, z = queries.z - target, w = queries.w - target;
  return make_float4(fma(x, x, sums.x), fma(y, y, sums.y), fma(z, z, sums.z), fma(w, w, sums.w));
}

// Leaves the distances in `tile`, as targets x queries. The caller syncs before reading them.
FUNCTION void measure_tile(GLOBAL const float* queries, uint first_query, uint query_end,
                           GLOBAL const float* targets, uint first_target, uint target_end, uint columns,
                           LOCAL float4* slabs, LOCAL float4* tile) {
  const uint across = local_id() % ACROSS, down = local_id() / ACROSS;
  float4 first = make_float4(0.0f, 0.0f, 0.0f, 0.0f), second = first, third = first, fourth = first;
  // Each slab is fetched while the one before is in use.
  float4 later_queries = fetch_slab(queries, first_query, query_end, columns, 0),
         later_targets = fetch_slab(targets, first_target, target_end, columns, 0);
  for (uint column = 0; column < columns; column += DEPTH) {
    store_slab(later_queries, slabs), store_slab(later_targets, slabs + SLAB);
    sync_group();
    later_queries = fetch_slab(queries, first_query, query_end, columns, column + DEPTH);
    later_targets = fetch_slab(targets, first_target, target_end, columns, column + DEPTH);
    // A warp with no targets has nothing to do, which counts when there are few.
    const uint depth = first_target + 4 * down < target_end ? min((uint)DEPTH, columns - column) : 0;
#pragma unroll 8
    for (uint c = 0; c < depth; ++c) {
      const float4 query = slabs[c * PITCH + across], target = slabs[SLAB + c * PITCH + down];
      first = add_squares(first, query, target.x);
      second = add_squares(second, query, target.y);
      third = add_squares(third, query, target.z);
      fourth = add_squares(fourth, query, target.w);
    }
    sync_group();
  }
  LOCAL float4* out = tile + 4 * down * ACROSS + across;
  out[0] = first;
  out[ACROSS] = second;
  out[2 * ACROSS] = third;
  out[3 * ACROSS] = fourth;
}

// The lowest of the nearest targets. Each query has GROUP / TILE items, which share out the targets.
KERNEL find_nearest(IN(float) queries, uint count, IN(float) targets, uint target_count, uint columns,
                    OUT(uint) places, OUT(float) distances) {
  SHARED float4 slabs[2 * SLAB], tile[TILE * ACROSS];
  SHARED ulong bests[GROUP];
  const uint me = local_id(), first = group_id() * TILE;
  float best = LARGEST_FLOAT;
  uint place = 0;
  for (uint at = 0; at < target_count; at += TILE) {
    measure_tile(queries, first, count, targets, at, target_count, columns, slabs, tile);
    sync_group();
    for (uint target = me / TILE; target < min((uint)TILE, target_count - at); target += GROUP / TILE) {
      const float distance = ((LOCAL float*)tile)[target * TILE + me % TILE];
      place = distance < best ? at + target : place;
      best = fmin(distance, best);
    }
  }
  bests[me] = (ulong)as_uint(best) << 32 | place;
  sync_group();
  if (me >= TILE || first + me >= count) return;
  ulong key = bests[me];
  for (uint other = me + TILE; other < GROUP; other += TILE) key = min(key, bests[other]);
  places[first + me] = (uint)key;
  distances[first + me] = as_float((uint)(key >> 32));
}

// For at most TILE targets: each distance, or the query's cap if that is less.
KERNEL capped_distances(IN(float) queries, uint count, IN(float) targets, uint target_count, uint columns,
                        IN(float) caps, OUT(float) distances) {
  SHARED float4 slabs[2 * SLAB], tile[TILE * ACROSS];
  const uint first = group_id() * TILE;
  measure_tile(queries, first, count, targets, 0, target_count, columns, slabs, tile);
  sync_group();
  FOR_EACH (at, min((uint)TILE, count - first) * target_count) {
    const uint query = at / target_count;
    distances[(ulong)first * target_count + at] =
        fmin(caps[first + query], ((LOCAL float*)tile)[at % target_count * TILE + query]);
  }
}

// A query's shortlist. A key is a distance's bits above a target's id, so keys differ and order as wanted.
// The lists of a group are interleaved, TILE keys apart.
typedef struct {
  uint size;
  ulong bound;
} Shortlist;

// Cuts a list to between k and k + slack keys, by bisection.
FUNCTION Shortlist cut_list(Shortlist list, GLOBAL ulong* keys, uint k, uint slack) {
  if (list.size <= k + slack) return list;
  ulong low = keys[0], high = low;
  for (uint i = 1; i < list.size; ++i) {
    low = min(low, keys[i * TILE]);
    high = max(high, keys[i * TILE]);
  }
  for (uint kept = list.size; kept > k + slack && low < high;) {
    const ulong middle = low + (high - low) / 2;
    uint below = 0;
#pragma unroll 8
    for (uint i = 0; i < list.size; ++i) below += keys[i * TILE] <= middle ? 1 : 0;
    low = below >= k ? low : middle + 1;
    high = below >= k ? middle : high;
    kept = below >= k ? below : kept;
  }
  Shortlist cut = {0, high};
  for (uint i = 0; i < list.size; ++i) {
    const ulong key = keys[i * TILE];
    if (key <= high) keys[cut.size++ * TILE] = key;
  }
  return cut;
}

// A task's way through the cells of targets: those marked for it, from its home cell on, and then others only
// while it has seen too few targets.
typedef struct {
  uint step, at, end, seen;
} Walk;

FUNCTION Walk next_targets(Walk walk, GLOBAL const uint* starts, uint cells, GLOBAL const uint* marks,
                           uint home, uint k) {
  for (; walk.at >= walk.end && walk.step < (walk.seen > k ? cells : 2 * cells); ++walk.step) {
    const uint cell = (home + walk.step) % cells;
    if ((marks[cell / 32] >> cell % 32 & 1) != (walk.step < cells ? 1 : 0)) continue;
    walk.at = starts[cell];
    walk.end = starts[cell + 1];
    walk.seen += walk.end - walk.at;
  }
  return walk;
}

// Marks, for each task of TILE queries, the cells that any of them probes.
KERNEL mark_cells(IN(uint) probes, ulong count, uint per_query, uint cells, OUT(uint) marks) {
  if (global_id() >= count) return;
  const uint cell = probes[global_id()];
  atomic_or(marks + global_id() / per_query / TILE * ((cells + 31) / 32) + cell / 32, 1u << cell % 32);
}

// Each query's k nearest targets other than its `self`, in the order met. One item keeps each list. All lists
// are cut together when one fills, so that no warp waits on a single lane.
KERNEL find_k_nearest(IN(float) queries, IN(uint) selves, IN(uint) homes, uint first_task, uint count,
                      IN(float) targets, IN(uint) target_ids, uint columns, IN(uint) starts, uint cells,
                      IN(uint) marks, uint k, uint capacity, OUT(ulong) lists, OUT(uint) ids,
                      OUT(float) distances) {
  SHARED float4 slabs[2 * SLAB], tile[TILE * ACROSS];
  SHARED uint cut_in_round;
  const uint me = local_id(), task = first_task + group_id(), first = task * TILE;
  const bool keeps_list = me < TILE && first + me < count;
  const uint self = keeps_list ? selves[first + me] : NONE, home = homes[first];
  const ulong own_list = (ulong)group_id() * capacity * TILE + me,
              own_marks = (ulong)task * ((cells + 31) / 32);
  Shortlist list = {0, ~(ulong)0};
  if (me == 0) cut_in_round = 0;
  Walk walk = {0, 0, 0, 0};
  walk = next_targets(walk, starts, cells, marks + own_marks, home, k);
  for (uint round = 1; walk.at < walk.end; ++round) {
    measure_tile(queries, first, count, targets, walk.at, walk.end, columns, slabs, tile);
    const bool must_cut = cut_in_round == round;
    sync_group();
    if (keeps_list) {
      if (must_cut) list = cut_list(list, lists + own_list, k, k / 4);
#pragma unroll 8
      for (uint target = 0; target < min((uint)TILE, walk.end - walk.at); ++target) {
        const ulong distance = (ulong)as_uint(((LOCAL float*)tile)[target * TILE + me]) << 32;
        if (distance > list.bound) continue;
        const uint id = target_ids[walk.at + target];
        if ((distance | id) < list.bound && id != self) lists[own_list + list.size++ * TILE] = distance | id;
      }
      if (list.size + TILE > capacity) atomic_max(&cut_in_round, round + 1);
    }
    walk.at += TILE;
    walk = next_targets(walk, starts, cells, marks + own_marks, home, k);
  }
  if (!keeps_list) return;
  cut_list(list, lists + own_list, k, 0);
  for (uint i = 0; i < k; ++i) {
    const ulong key = lists[own_list + i * TILE];
    ids[(ulong)(first + me) * k + i] = (uint)key;
    distances[(ulong)(first + me) * k + i] = as_float((uint)(key >> 32));
  }
}
