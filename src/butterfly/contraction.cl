// Block products with any strides, as contraction.hpp has them, and the copies and sums around them. An item
// keeps 4 x 4 results in registers. A term costs a multiply-add and 2 bytes from cache, which binds it.
#undef RESIDENT_GROUPS
#define RESIDENT_GROUPS 2

FUNCTION ulong block_start(uint block, uint slot, uint flips, ulong block_step, ulong slot_step) {
  return (flips ? block ^ (1u << slot >> 1) : block) * block_step + slot * slot_step;
}

// `flips` has a bit for the left and one for the right. Each slice of the terms gives a result of its own, so
// that a long sum fills the device. The first `bias_count` values of a result's row get the bias.
KERNEL contract(uint blocks, uint slots, uint rows, uint columns, uint terms, uint slice_terms,
                uint interleaved, uint flips, uint adds, IN(float) left, ulong left_block, ulong left_row,
                ulong left_term, IN(float) right, ulong right_block, ulong right_slot, ulong right_term,
                ulong right_column, IN(float) bias, uint bias_count, OUT(float) result, ulong result_block,
                ulong result_slot, ulong result_row, ulong result_column, ulong result_slice) {
  const uint across = (columns + 3) / 4, down = (rows + 3) / 4, own_slots = result_slot == 0 ? 1 : slots;
  const ulong line = global_id() / (across * blocks);
  const uint within = global_id() % (across * blocks), first_row = line % down * 4;
  const uint block = interleaved ? within % blocks : within / across;
  const uint first_column = interleaved ? within / blocks : within % across;
  const uint first_slot = line / down % own_slots;
  const ulong slice = line / down / own_slots;
  if (slice * slice_terms >= terms) return;
  const uint first_term = slice * slice_terms, end = min(terms - first_term, slice_terms) + first_term;

  float sums[16] = {0.0f};
  for (uint slot = first_slot; slot < first_slot + slots / own_slots; ++slot) {
    GLOBAL const float* a =
        left + block_start(block, slot, flips & 1, left_block, 0) + first_term * left_term;
    GLOBAL const float* b =
        right + block_start(block, slot, flips & 2, right_block, right_slot) + first_term * right_term;
#pragma unroll 1
    for (uint term = first_term; term < end; ++term, a += left_term, b += right_term) {
      float lefts[4], rights[4];
#pragma unroll
      for (uint i = 0; i < 4; ++i) {
        lefts[i] = a[min(first_row + i, rows - 1) * left_row];
        rights[i] = b[min(first_column + i * across, columns - 1) * right_column];
      }
#pragma unroll
      for (uint i = 0; i < 16; ++i) sums[i] = fma(lefts[i / 4], rights[i % 4], sums[i]);
    }
  }
#pragma unroll
  for (uint i = 0; i < 16; ++i) {
    const uint row = first_row + i / 4, column = first_column + i % 4 * across;
    if (row >= rows || column >= columns) continue;
    const ulong in_row = block * result_block + first_slot * result_slot + column * result_column;
    GLOBAL float* to = result + slice * result_slice + row * result_row + in_row;
    *to = sums[i] + (adds ? *to : 0.0f) + (in_row < bias_count ? bias[in_row] : 0.0f);
  }
}

// Value c of a row is the sum of from[row * row_step + term * term_step + c], as far as `from` goes, for c
// below `shared_width`; and else 0.
KERNEL add_strided(IN(float) from, ulong from_size, ulong row_step, uint terms, ulong term_step,
                   uint shared_width, ulong rows, OUT(float) to, uint width) {
  const ulong row = global_id() / width;
  const uint column = global_id() % width;
  if (row >= rows) return;
  float sum = 0.0f;
  ulong at = row * row_step + column;
  for (uint term = 0; term < terms && column < shared_width && at < from_size; ++term, at += term_step)
    sum += from[at];
  to[global_id()] = sum;
}
