// Matrix products in tiles of 64 x 64, 4 x 4 in each item's registers. A term costs a multiply-add, 2 bytes
// of local memory and 1/8 byte from cache; local memory and arithmetic bind it together.
#define TILE 64
#define DEPTH 16
#define ACROSS (TILE / 4)
#define PITCH (ACROSS + 1)
#define SLAB (DEPTH * PITCH)

// A slab holds DEPTH terms of TILE lines. Neighbouring items load along whichever of the two is contiguous.
FUNCTION void load_slab(GLOBAL const float* matrix, ulong line_stride, ulong term_stride, uint first_line,
                        uint lines, uint first_term, uint term_end, LOCAL float4* slab) {
#pragma unroll
  for (uint i = 0; i < TILE * DEPTH / GROUP; ++i) {
    const uint at = i * GROUP + local_id();
    const uint line = term_stride == 1 ? at / DEPTH : at % TILE,
               term = term_stride == 1 ? at % DEPTH : at / TILE;
    const bool inside = first_line + line < lines && first_term + term < term_end;
    ((LOCAL float*)slab)[term * 4 * PITCH + line] =
        inside ? matrix[(first_line + line) * line_stride + (first_term + term) * term_stride] : 0.0f;
  }
}

// Each slice of the terms gives a rows x width result of its own, so that a long sum fills the device.
KERNEL multiply_slices(IN(float) left, uint rows, ulong row_stride, ulong term_stride, IN(float) right,
                       uint width, uint terms, uint slice_terms, OUT(float) results) {
  SHARED float4 slabs[2 * SLAB];
  const uint tiles_across = (width + TILE - 1) / TILE, tiles = tiles_across * ((rows + TILE - 1) / TILE);
  const uint slice = group_id() / tiles, first_row = group_id() % tiles / tiles_across * TILE;
  const uint first_column = group_id() % tiles_across * TILE;
  const uint across = local_id() % ACROSS, down = local_id() / ACROSS;
  const uint end = min(terms, (slice + 1) * slice_terms);
  float sums[16] = {0.0f};
  for (uint term = slice * slice_terms; term < end; term += DEPTH) {
    load_slab(left, row_stride, term_stride, first_row, rows, term, end, slabs);
    load_slab(right, 1, width, first_column, width, term, end, slabs + SLAB);
    sync_group();
#pragma unroll
    for (uint t = 0; t < DEPTH; ++t) {
      const float4 a = slabs[t * PITCH + down], b = slabs[SLAB + t * PITCH + across];
      const float lefts[4] = {a.x, a.y, a.z, a.w}, rights[4] = {b.x, b.y, b.z, b.w};
#pragma unroll
      for (uint i = 0; i < 16; ++i) sums[i] = fma(lefts[i / 4], rights[i % 4], sums[i]);
    }
    sync_group();
  }
#pragma unroll
  for (uint i = 0; i < 16; ++i) {
    const uint row = first_row + 4 * down + i / 4, column = first_column + 4 * across + i % 4;
    if (row < rows && column < width) results[((ulong)slice * rows + row) * width + column] = sums[i];
  }
}

KERNEL add_slices(IN(float) parts, ulong count, uint slices, OUT(float) sums) {
  if (global_id() >= count) return;
  float2 sum = make_float2(0.0f, 0.0f);
  for (uint slice = 0; slice < slices; ++slice) sum = add_carefully(sum, parts[slice * count + global_id()]);
  sums[global_id()] = sum.x;
}

#define ROW_LANES 32

// Scales down each row that is longer than `longest`, and notes the factor that undoes it.
KERNEL shorten_rows(OUT(float) matrix, uint rows, uint columns, float longest, OUT(float) excess) {
  SHARED float scratch[GROUP], factors[GROUP / ROW_LANES];
  const ulong row = global_id() / ROW_LANES;
  const uint lane = local_id() % ROW_LANES, size = row < rows ? columns : 0;
  float squares = 0.0f;
  for (uint c = lane; c < size; c += ROW_LANES)
    squares = fma(matrix[row * columns + c], matrix[row * columns + c], squares);
  squares = lanes_sum(squares, ROW_LANES, scratch);
  if (lane == 0) factors[local_id() / ROW_LANES] = fmax(1.0f, sqrt(squares) / longest);
  sync_group();
  const float factor = factors[local_id() / ROW_LANES];
  if (lane == 0 && row < rows) excess[row] = factor;
  for (uint c = lane; c < size && factor > 1.0f; c += ROW_LANES) matrix[row * columns + c] /= factor;
}

KERNEL scale_rows(OUT(float) matrix, ulong count, uint columns, IN(float) factors) {
  if (global_id() < count) matrix[global_id()] *= factors[global_id() / columns];
}
