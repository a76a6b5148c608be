// EP, CG, MG and FT in float64. EP is bound by its arithmetic, FT by local memory, and the others by device
// memory.
#define PAIRS_AN_ITEM 256
#define ROW_LANES 16
#define FFT_POINTS 2048

FUNCTION ulong state_after(ulong state, ulong draws) {
  for (ulong power = 1220703125; draws != 0; draws /= 2, power *= power) state *= draws % 2 == 0 ? 1 : power;
  return state;
}

FUNCTION double fraction_of(ulong state) {
  return (double)(slong)(state & 0x3FFFFFFFFFFFUL) / 70368744177664.0;
}

// Gives each item the sum of each `width` items' values. The whole group calls it.
FUNCTION double sum_of(double value, uint width, LOCAL double* scratch) {
  scratch[local_id()] = value;
  sync_group();
  for (uint gap = width / 2; gap > 0; gap /= 2) {
    if (local_id() % width < gap) scratch[local_id()] += scratch[local_id() + gap];
    sync_group();
  }
  value = scratch[local_id() / width * width];
  sync_group();
  return value;
}

// Each group writes the sums of X and Y, and its pairs in each of ten rings.
KERNEL add_pairs(ulong seed, OUT(double) totals) {
  SHARED double scratch[GROUP];
  SHARED uint rings[10 * GROUP];
  for (uint ring = 0; ring < 10; ++ring) rings[ring * GROUP + local_id()] = 0;
  ulong state = state_after(seed, 2 * PAIRS_AN_ITEM * global_id());
  double sum_x = 0, sum_y = 0;
  for (uint pair = 0; pair < PAIRS_AN_ITEM; ++pair) {
    const double x = 2 * fraction_of(state *= 1220703125) - 1;
    const double y = 2 * fraction_of(state *= 1220703125) - 1, square = x * x + y * y;
    if (square > 1) continue;
    const double scale = sqrt(-2 * log(square) / square);
    sum_x += scale * x, sum_y += scale * y;
    ++rings[min((uint)(scale * max(fabs(x), fabs(y))), 9u) * GROUP + local_id()];
  }
  for (uint i = 0; i < 12; ++i) {
    const double sum = sum_of(i == 0   ? sum_x
                              : i == 1 ? sum_y
                                       : (double)rings[(i - 2) * GROUP + local_id()],
                              GROUP, scratch);
    if (local_id() == 0) totals[12 * group_id() + i] = sum;
  }
}

KERNEL multiply_rows(IN(uint) starts, IN(uint) columns, IN(double) values, uint rows, IN(double) vector,
                     OUT(double) product) {
  SHARED double scratch[GROUP];
  const uint row = min((uint)(global_id() / ROW_LANES), rows - 1);
  double sum = 0;
  for (uint at = starts[row] + local_id() % ROW_LANES; at < starts[row + 1]; at += ROW_LANES)
    sum += values[at] * vector[columns[at]];
  sum = sum_of(sum, ROW_LANES, scratch);
  if (global_id() == (ulong)row * ROW_LANES) product[row] = sum;
}

// Up to GROUP groups each write a part, so a dot product never leaves the device.
KERNEL dot_parts(IN(double) a, IN(double) b, uint count, OUT(double) parts) {
  SHARED double scratch[GROUP];
  double sum = 0;
  for (ulong first = 0; first < count; first += group_count() * GROUP) {
    if (first + global_id() < count) sum += a[first + global_id()] * b[first + global_id()];
  }
  sum = sum_of(sum, GROUP, scratch);
  if (local_id() == 0) parts[group_id()] = sum;
}

// With k = sign * above / below, of two dot products: to += k * from, or if it `turns`, to = from + k * to.
KERNEL step_along(IN(double) above, IN(double) below, uint parts, double sign, uint turns, IN(double) from,
                  uint count, OUT(double) to) {
  SHARED double scratch[GROUP];
  const double top = sum_of(local_id() < parts ? above[local_id()] : 0, GROUP, scratch);
  const double k = sign * top / sum_of(local_id() < parts ? below[local_id()] : 0, GROUP, scratch);
  const ulong i = global_id();
  if (i < count) to[i] = turns ? from[i] + k * to[i] : to[i] + k * from[i];
}

// to = factor * from, plus itself if it `adds`. A factor of 0 clears it.
KERNEL scale_into(IN(double) from, ulong count, double factor, uint adds, OUT(double) to) {
  if (global_id() < count)
    to[global_id()] = (adds ? to[global_id()] : 0) + (factor == 0 ? 0 : factor * from[global_id()]);
}

FUNCTION ulong grid_place(uint x, uint y, uint z, uint bits) {
  const uint last = (1u << bits) - 1;
  return ((((ulong)(z & last) << bits) + (y & last)) << bits) + (x & last);
}

// `to` has sides of 1 << bits, and `from` as long or, to restrict it, twice as long. `start` 0 writes the
// stencil's value, 1 adds it to `base`, and 2 to `to`.
KERNEL apply_stencil(IN(double) from, uint bits, uint restricts, double center, double face, double edge,
                     double corner, uint start, IN(double) base, OUT(double) to) {
  const ulong i = global_id();
  if (i >> 3 * bits != 0) return;
  const uint x = ((uint)i << restricts) + restricts, y = ((uint)(i >> bits) << restricts) + restricts,
             z = ((uint)(i >> 2 * bits) << restricts) + restricts;
  double sums[4] = {0, 0, 0, 0};
#pragma unroll
  for (uint near = 0; near < 27; ++near)
    sums[(near % 3 != 1) + (near / 3 % 3 != 1) + (near / 9 != 1)] +=
        from[grid_place(x + near % 3 - 1, y + near / 3 % 3 - 1, z + near / 9 - 1, bits + restricts)];
  to[i] = (start == 0   ? 0
           : start == 1 ? base[i]
                        : to[i]) +
          center * sums[0] + face * sums[1] + edge * sums[2] + corner * sums[3];
}

KERNEL interpolate(IN(double) coarse, uint bits, uint adds, OUT(double) fine) {
  const ulong i = global_id();
  if (i >> 3 * bits != 0) return;
  double sum = 0;
#pragma unroll
  for (uint near = 0; near < 8; ++near)
    sum += coarse[grid_place(((uint)i - near % 2) / 2, ((uint)(i >> bits) - near / 2 % 2) / 2,
                             ((uint)(i >> 2 * bits) - near / 4) / 2, bits - 1)];
  fine[i] = (adds ? fine[i] : 0) + sum / 8;
}

// The items take turns, so that their stores are adjacent.
KERNEL fill_with_draws(ulong seed, ulong count, OUT(double) values) {
  const ulong items = (ulong)group_count() * GROUP, leap = state_after(1, items);
  ulong state = state_after(seed, global_id() + 1);
  for (ulong i = global_id(); i < count; i += items, state *= leap) values[i] = fraction_of(state);
}

// The place of a group's point, among lines of 1 << bits points that are 1 << gap_bits apart. Neighbouring
// lines come first, and `slot` is where local memory has it.
FUNCTION ulong fft_place(uint point, uint bits, uint gap_bits, uint* slot) {
  const uint lines = FFT_POINTS >> bits, line = gap_bits == 0 ? point >> bits : point % lines,
             along = gap_bits == 0 ? point & ((1u << bits) - 1) : point / lines;
  const ulong number = (ulong)group_id() * lines + line;
  *slot = (line << bits) + (along ^ (line & ((1u << bits) - 1)));
  return (((number >> gap_bits << bits) + along) << gap_bits) + (number & (((ulong)1 << gap_bits) - 1));
}

// As `transform_octets`.
KERNEL transform_lines(OUT(double) grid, uint bits, uint gap_bits, uint forward, IN(double) turns) {
  SHARED double re[FFT_POINTS];
  SHARED double im[FFT_POINTS];
  uint slot = 0;
  for (uint round = 0; round < FFT_POINTS / GROUP; ++round) {
    const ulong at = fft_place(round * GROUP + local_id(), bits, gap_bits, &slot);
    re[slot] = grid[2 * at], im[slot] = grid[2 * at + 1];
  }
  sync_group();
  for (uint pass = 0; pass < bits; ++pass) {
    const uint gap = 1u << (forward ? bits - 1 - pass : pass);
    for (uint round = 0; round < FFT_POINTS / 2 / GROUP; ++round) {
      const uint pair = round * GROUP + local_id(), k = pair & (gap - 1),
                 low = (2 * pair - k) ^ (pair >> (bits - 1) & ((1u << bits) - 1)), high = low ^ gap;
      const double cosine = turns[2 * (gap + k)], sine = turns[2 * (gap + k) + 1];
      const double x = forward ? re[high] : cosine * re[high] + sine * im[high],
                   y = forward ? im[high] : cosine * im[high] - sine * re[high];
      const double less_x = re[low] - x, less_y = im[low] - y;
      re[low] += x, im[low] += y;
      re[high] = forward ? cosine * less_x - sine * less_y : less_x,
      im[high] = forward ? sine * less_x + cosine * less_y : less_y;
    }
    sync_group();
  }
  for (uint round = 0; round < FFT_POINTS / GROUP; ++round) {
    const ulong at = fft_place(round * GROUP + local_id(), bits, gap_bits, &slot);
    grid[2 * at] = re[slot], grid[2 * at + 1] = im[slot];
  }
}

// `factors` has those of x, then of y and of z.
KERNEL evolve(IN(double) spectrum, uint nx, uint ny, IN(double) factors, OUT(double) grid) {
  const uint point = (uint)(global_id() / 2);
  grid[global_id()] = spectrum[global_id()] * factors[point % nx] * factors[nx + point / nx % ny] *
                      factors[nx + ny + point / nx / ny];
}

KERNEL take_checked_points(IN(double) grid, uint nx, uint ny, uint nz, OUT(double) points) {
  const uint j = (uint)global_id() / 2 + 1;
  points[global_id()] = grid[2 * ((ulong)(5 * j % nz * ny + 3 * j % ny) * nx + j % nx) + global_id() % 2];
}
