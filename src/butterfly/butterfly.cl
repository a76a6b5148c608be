// Butterflies. The stacks lie side by side in rows of 1 << wide_bits values, which only the low levels join.
// Forward, a group takes 4 x 4,096 values through up to 12 levels: four at a time in registers, with
// exchanges through local memory between. A value costs 8 bytes of device memory, 2 bytes of cached weights a
// level and 24 of local memory; device memory and the cache bind it together.
#undef RESIDENT_GROUPS
#define RESIDENT_GROUPS 2
#define TILE_BITS 12
#define TILE_ROWS 4
#define HELD 16

// Where a column's two weights lie. An item holds 16 neighbours in the low levels, so these are dealt out.
FUNCTION uint weight_place(uint level, uint column, uint wide_bits) {
  const uint dealt = level < 4 && wide_bits > 4 ? (column & 15) << (wide_bits - 4) | column >> 4 : column;
  return (level << wide_bits) + dealt;
}

FUNCTION uint pair_of(uint column, uint level) {
  return (column >> (level + 1) << level) | (column & ((1u << level) - 1));
}

KERNEL prepare_levels(IN(float) stored, uint has_angles, uint transposed, uint levels, uint stacks,
                      uint wide_bits, OUT(float2) weights) {
  const uint level = global_id() >> wide_bits, column = global_id() & ((1u << wide_bits) - 1);
  if (level >= levels) return;
  const uint width = 1u << levels, own = column & (width - 1);
  const ulong factor = (ulong)(column >> levels) * levels + level;
  float2 pair = make_float2(0.0f, 0.0f);
  if (column >> levels < stacks && has_angles) {
    const float half_turns = stored[factor * (width / 2) + pair_of(own, level)] * 0.318309886f;
    const float sine = sinpi(half_turns);
    pair = make_float2(cospi(half_turns), (own >> level & 1) != transposed ? sine : -sine);
  } else if (column >> levels < stacks) {
    pair = make_float2(stored[factor * 2 * width + own],
                       stored[(factor * 2 + 1) * width + (own ^ transposed << level)]);
  }
  weights[weight_place(level, column, wide_bits)] = pair;
}

// In phase p an item holds the places that differ in bits 4p to 4p + 3, and takes them in the levels' order.
// A plain choice between the two orders would be hoisted out of the loop, into registers that spill.
FUNCTION uint held_place(uint phase, uint held, uint descending) {
  const uint shift = 4 * phase, reversed = (held & 1) << 3 | (held & 2) << 1 | (held & 4) >> 1 | held >> 3;
  return (local_id() >> shift << (shift + 4)) | (local_id() & ((1u << shift) - 1)) |
         ((held << shift) + (descending << shift) * (reversed - held));
}

// Spreads every phase's places over the banks.
FUNCTION uint bank_place(uint place) { return place ^ (place >> 4 & 15); }

// The tile leaves out `skip` bits of the column above its `low` ones, so that it reaches the last level.
FUNCTION uint spread_place(uint place, uint low, uint skip) {
  return (place & ((1u << low) - 1)) | place >> low << (low + skip);
}

// `from_mask` lets all stacks read the same inputs.
KERNEL levels_forward(IN(float) from, uint from_width, uint from_mask, IN(float2) weights, uint wide_bits,
                      uint first_level, uint end_level, uint descending, ulong rows, IN(float) bias,
                      uint has_bias, OUT(float) to, uint to_width) {
  SHARED float2 exchange[1 << TILE_BITS];
  const uint skip = max(end_level, (uint)TILE_BITS) - TILE_BITS, low = first_level - skip;
  const uint tile_bits = max(wide_bits, (uint)TILE_BITS) - TILE_BITS, columns = (1u << wide_bits) - 1;
  const uint tile = group_id() & ((1u << tile_bits) - 1),
             row_step = (1u << (TILE_BITS + tile_bits)) >> wide_bits;
  const uint start = (tile & ((1u << skip) - 1)) << low | tile >> skip << (TILE_BITS + skip);
  const ulong first_row = (ulong)(group_id() >> tile_bits) * TILE_ROWS * row_step;

  float values[HELD][TILE_ROWS];
#pragma unroll
  for (uint h = 0; h < HELD; ++h) {
    const uint at = start | spread_place(held_place(2, h, descending), low, skip),
               column = at & columns & from_mask;
#pragma unroll
    for (uint r = 0; r < TILE_ROWS; ++r) {
      const ulong row = first_row + r * row_step + (at >> wide_bits);
      values[h][r] = row < rows && column < from_width ? from[row * from_width + column] : 0.0f;
    }
  }
  // Only phase 2 reads and writes device memory without gaps, so a last turn may come back to it.
  const uint first_phase = low / 4, phases = (end_level - skip - 1) / 4 - first_phase + 1;
  const uint turns = phases + (descending ? first_phase != 2 : first_phase + phases != 3);
  uint phase = 2;
#pragma unroll 1
  for (uint turn = 0; turn < turns; ++turn) {
    const uint next = turn == phases ? 2 : first_phase + (descending ? phases - 1 - turn : turn);
#pragma unroll
    for (uint r = 0; r < TILE_ROWS; r += 2) {
#pragma unroll
      for (uint h = 0; h < HELD; ++h)
        exchange[bank_place(held_place(phase, h, descending))] = make_float2(values[h][r], values[h][r + 1]);
      sync_group();
#pragma unroll
      for (uint h = 0; h < HELD; ++h) {
        const float2 two = exchange[bank_place(held_place(next, h, descending))];
        values[h][r] = two.x, values[h][r + 1] = two.y;
      }
      sync_group();
    }
    phase = next;
#pragma unroll
    for (uint step = 0; step < 4; ++step) {
      const uint level = 4 * phase + (descending ? 3 - step : step) + skip;
      if (turn == phases || level < first_level || level >= end_level) continue;
#pragma unroll
      for (uint pair = 0; pair < HELD / 2; ++pair) {
        const uint h = (pair >> step << (step + 1)) | (pair & ((1u << step) - 1)), other = h | 1u << step;
        const uint column = (start | spread_place(held_place(phase, h, descending), low, skip)) & columns;
        const float2 a = weights[weight_place(level, column, wide_bits)];
        const float2 b = weights[weight_place(level, column | 1u << level, wide_bits)];
#pragma unroll
        for (uint r = 0; r < TILE_ROWS; ++r) {
          const float x = values[h][r], y = values[other][r];
          values[h][r] = fma(a.y, y, a.x * x), values[other][r] = fma(b.y, x, b.x * y);
        }
      }
    }
  }
  // The phase is 2 again, but saying so would have the compiler keep the first places in registers.
#pragma unroll
  for (uint h = 0; h < HELD; ++h) {
    const uint at = start | spread_place(held_place(phase, h, descending), low, skip), column = at & columns;
    const float addend = has_bias && column < to_width ? bias[column] : 0.0f;
#pragma unroll
    for (uint r = 0; r < TILE_ROWS; ++r) {
      const ulong row = first_row + r * row_step + (at >> wide_bits);
      if (row < rows && column < to_width) to[row * to_width + column] = values[h][r] + addend;
    }
  }
}

// An item takes four columns back through two levels, the `later` one first, for a part of the rows, and
// keeps their weights' gradients in registers. A single level is given as both. Device memory binds it.
KERNEL levels_backward(IN(float) inputs, uint input_width, uint input_mask, IN(float) from, uint from_width,
                       IN(float2) weights, uint wide_bits, uint levels, uint earlier, uint later, ulong rows,
                       uint part_rows, OUT(float) to, uint to_width, OUT(float2) parts) {
  const uint is_pair = earlier != later, lowest = min(earlier, later), held = is_pair ? 4 : 2;
  const uint item_bits = wide_bits - 1 - is_pair, item = global_id() & ((1u << item_bits) - 1);
  const ulong part = global_id() >> item_bits, end = min(rows, (part + 1) * part_rows);
  if (part * part_rows >= rows) return;
  const uint start = (item >> lowest << (lowest + 1 + is_pair)) | (item & ((1u << lowest) - 1));
  uint columns[4];
  float2 late[4], early[4], late_sums[4], early_sums[4];
#pragma unroll
  for (uint h = 0; h < 4; ++h) {
    columns[h] = start | (h & 1) << later | (h >> 1 & is_pair) << earlier;
    late[h] = weights[weight_place(later, columns[h], wide_bits)];
    early[h] = is_pair ? weights[weight_place(earlier, columns[h], wide_bits)] : make_float2(1.0f, 0.0f);
    late_sums[h] = early_sums[h] = make_float2(0.0f, 0.0f);
  }
  for (ulong row = part * part_rows; row < end; ++row) {
    float x[4], middle[4], outer[4], inner[4];
#pragma unroll
    for (uint h = 0; h < 4; ++h) {
      const uint column = columns[h] & input_mask;
      x[h] = column < input_width ? inputs[row * input_width + column] : 0.0f;
      outer[h] = columns[h] < from_width ? from[row * from_width + columns[h]] : 0.0f;
    }
#pragma unroll
    for (uint h = 0; h < 4; ++h) {
      middle[h] = fma(early[h].y, x[h ^ 2], early[h].x * x[h]);
      inner[h] = fma(late[h ^ 1].y, outer[h ^ 1], late[h].x * outer[h]);
    }
#pragma unroll
    for (uint h = 0; h < 4; ++h) {
      late_sums[h] =
          make_float2(fma(outer[h], middle[h], late_sums[h].x), fma(outer[h], middle[h ^ 1], late_sums[h].y));
      early_sums[h] =
          make_float2(fma(inner[h], x[h], early_sums[h].x), fma(inner[h], x[h ^ 2], early_sums[h].y));
      if (h < held && columns[h] < to_width)
        to[row * to_width + columns[h]] = fma(early[h ^ 2].y, inner[h ^ 2], early[h].x * inner[h]);
    }
  }
#pragma unroll
  for (uint h = 0; h < 4; ++h) {
    if (h < held) parts[((part * levels + later) << wide_bits) + columns[h]] = late_sums[h];
    if (is_pair) parts[((part * levels + earlier) << wide_bits) + columns[h]] = early_sums[h];
  }
}

// From the gradient of the prepared weights to that of the stored ones.
KERNEL collect_levels(IN(float2) sums, IN(float2) weights, uint has_angles, uint levels, uint stacks,
                      uint wide_bits, OUT(float) gradient) {
  const uint level = global_id() >> wide_bits, column = global_id() & ((1u << wide_bits) - 1);
  if (level >= levels || column >> levels >= stacks) return;
  const uint width = 1u << levels, own = column & (width - 1);
  const ulong factor = (ulong)(column >> levels) * levels + level;
  const float2 sum = sums[global_id()];
  if (!has_angles) {
    gradient[factor * 2 * width + own] = sum.x;
    gradient[(factor * 2 + 1) * width + own] = sum.y;
  } else if (own >> level & 1) {
    const float2 turn = weights[weight_place(level, column, wide_bits)],
                 low = sums[global_id() ^ 1u << level];
    gradient[factor * (width / 2) + pair_of(own, level)] =
        turn.x * (sum.y - low.y) - turn.y * (sum.x + low.x);
  }
}
