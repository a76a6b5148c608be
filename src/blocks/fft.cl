// FFTs of a power-of-two length, each by one group in local memory (Stockham's order, radix 4), and the
// convolution built on them. A point costs 16 bytes of memory a transform, and 16 bytes of local memory and
// about 9 operations a radix-4 pass; local memory binds it. `turns` holds exp(-2 pi i k / LONGEST).
#define LONGEST 4096
#define BUTTERFLIES (LONGEST / 4 / GROUP)

FUNCTION float2 plus(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
FUNCTION float2 minus(float2 a, float2 b) { return make_float2(a.x - b.x, a.y - b.y); }
FUNCTION float2 times(float2 a, float2 b) {
  return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// Forward and in natural order. It syncs before and after.
FUNCTION void transform(LOCAL float2* data, uint size, GLOBAL const float2* turns) {
  const uint quarter = size / 4;
  uint done = 1;
  for (; done <= quarter; done *= 4) {
    float2 out[BUTTERFLIES][4];
    sync_group();
#pragma unroll
    for (uint b = 0; b < BUTTERFLIES; ++b) {
      const uint j = b * GROUP + local_id(), turn = (j & (done - 1)) * (LONGEST / 4 / done);
      if (j >= quarter) continue;
      const float2 x0 = data[j], x1 = times(data[j + quarter], turns[turn]);
      const float2 x2 = times(data[j + 2 * quarter], turns[2 * turn]);
      const float2 x3 = times(data[j + 3 * quarter], turns[3 * turn]);
      const float2 rotated = make_float2(x1.y - x3.y, x3.x - x1.x);
      out[b][0] = plus(plus(x0, x2), plus(x1, x3));
      out[b][1] = plus(minus(x0, x2), rotated);
      out[b][2] = minus(plus(x0, x2), plus(x1, x3));
      out[b][3] = minus(minus(x0, x2), rotated);
    }
    sync_group();
#pragma unroll
    for (uint b = 0; b < BUTTERFLIES; ++b) {
      const uint j = b * GROUP + local_id(), first = 4 * j - 3 * (j & (done - 1));
      if (j >= quarter) continue;
#pragma unroll
      for (uint r = 0; r < 4; ++r) data[first + r * done] = out[b][r];
    }
  }
  sync_group();
  FOR_EACH (j, size - done) {
    const float2 x0 = data[j], x1 = times(data[j + done], turns[j * (LONGEST / size)]);
    data[j] = plus(x0, x1);
    data[j + done] = minus(x0, x1);
  }
  sync_group();
}

// A `sign` of -1 conjugates going in and out, which gives the inverse times the length.
KERNEL transform_rows(OUT(float2) rows, uint size, float sign, IN(float2) turns) {
  SHARED float2 data[LONGEST];
  const ulong first = (ulong)group_id() * size;
  FOR_EACH (i, size) data[i] = make_float2(rows[first + i].x, sign * rows[first + i].y);
  transform(data, size, turns);
  FOR_EACH (i, size) rows[first + i] = make_float2(data[i].x, sign * data[i].y);
}

// The convolution reads its size from the device, so groups loop over their work.
enum { SIDE, KERNEL_IS_NEW };

// Transforms each row of a square of side + 1, continued evenly, and transposes the result, which is real.
KERNEL transform_even(IN(uint) shape, IN(float) square, IN(float) filter, IN(float2) turns,
                      OUT(float) result) {
  SHARED float2 data[LONGEST];
  const uint side = shape[SIDE], size = 2 * side, rows = shape[KERNEL_IS_NEW] != 0 ? side + 1 : 0;
  for (uint row = group_id(); row < rows; row += group_count()) {
    FOR_EACH (i, size) data[i] = make_float2(square[row * rows + min(i, size - i)], 0.0f);
    transform(data, size, turns);
    FOR_EACH (k, rows) {
      result[k * rows + row] = data[k].x * filter[k * (LONGEST / size)] / (float)size;
    }
  }
}

// Two real rows travel as one complex one. `halfway` has side + 1 frequencies x side rows.
KERNEL rows_forward(IN(uint) shape, IN(float) grid, IN(float2) turns, OUT(float4) halfway) {
  SHARED float2 data[LONGEST];
  const uint side = shape[SIDE], size = 2 * side;
  for (uint pair = group_id(); pair < side / 2; pair += group_count()) {
    FOR_EACH (x, size) {
      data[x] = x < side ? make_float2(grid[pair * size + x], grid[pair * size + side + x])
                         : make_float2(0.0f, 0.0f);
    }
    transform(data, size, turns);
    FOR_EACH (k, side + 1) {
      const float2 z = data[k], mirror = data[(size - k) & (size - 1)];
      halfway[k * (side / 2) + pair] = make_float4(0.5f * (z.x + mirror.x), 0.5f * (z.y - mirror.y),
                                                   0.5f * (z.y + mirror.y), 0.5f * (mirror.x - z.x));
    }
    sync_group();
  }
}

// Leaves the conjugate, which lets the forward transform serve as the inverse here and in `rows_back`.
KERNEL filter_columns(IN(uint) shape, IN(float) spectrum, IN(float2) turns, OUT(float2) halfway) {
  SHARED float2 data[LONGEST];
  const uint side = shape[SIDE], size = 2 * side;
  for (uint k = group_id(); k <= side; k += group_count()) {
    FOR_EACH (y, size) data[y] = y < side ? halfway[k * side + y] : make_float2(0.0f, 0.0f);
    transform(data, size, turns);
    FOR_EACH (j, size) {
      const float factor = spectrum[k * (side + 1) + min(j, size - j)];
      data[j] = make_float2(factor * data[j].x, -factor * data[j].y);
    }
    transform(data, size, turns);
    FOR_EACH (y, side) halfway[k * side + y] = data[y];
  }
}

KERNEL rows_back(IN(uint) shape, IN(float4) halfway, IN(float2) turns, OUT(float) grid) {
  SHARED float2 data[LONGEST];
  const uint side = shape[SIDE], size = 2 * side;
  for (uint pair = group_id(); pair < side / 2; pair += group_count()) {
    FOR_EACH (k, size) {
      const float4 two = halfway[min(k, size - k) * (side / 2) + pair];
      const float sign = k <= side ? 1.0f : -1.0f;
      data[k] = make_float2(two.x - sign * two.w, sign * two.y + two.z);
    }
    transform(data, size, turns);
    FOR_EACH (x, side) {
      grid[pair * size + x] = data[x].x;
      grid[pair * size + side + x] = data[x].y;
    }
  }
}
