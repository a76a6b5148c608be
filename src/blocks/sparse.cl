// Matrices in compressed rows. ROW_LANES items share a row, so their loads are adjacent. An entry of a
// product costs 8 bytes from memory, a gather from cache and a multiply-add; memory binds it.
#define ROW_LANES 16

KERNEL multiply(IN(uint) starts, IN(uint) columns, IN(float) values, uint rows, IN(float) vector,
                OUT(float) product) {
  SHARED float scratch[GROUP];
  const ulong row = global_id() / ROW_LANES;
  const uint lane = local_id() % ROW_LANES;
  float sum = 0.0f;
  if (row < rows) {
#pragma unroll 4
    for (uint at = starts[row] + lane; at < starts[row + 1]; at += ROW_LANES) {
      sum = fma(values[at], vector[columns[at]], sum);
    }
  }
  sum = lanes_sum(sum, ROW_LANES, scratch);
  if (row < rows && lane == 0) product[row] = sum;
}

// Also writes the place after the last row, for the scan's total.
KERNEL row_sizes(IN(uint) starts, IN(uint) order, uint rows, OUT(uint) sizes) {
  const ulong row = global_id();
  if (row <= rows) sizes[row] = row < rows ? starts[order[row] + 1] - starts[order[row]] : 0;
}

KERNEL move_rows(IN(uint) starts, IN(uint) columns, IN(float) values, uint rows, IN(uint) order,
                 IN(uint) place_of, IN(uint) new_starts, OUT(uint) new_columns, OUT(float) new_values) {
  const ulong row = global_id() / ROW_LANES;
  if (row >= rows) return;
  const uint from = starts[order[row]], to = new_starts[row], size = new_starts[row + 1] - to;
  for (uint i = local_id() % ROW_LANES; i < size; i += ROW_LANES) {
    new_columns[to + i] = place_of[columns[from + i]];
    new_values[to + i] = values[from + i];
  }
}
