// The method of repulsion.cpp, with the grid planned on the device so that the loop reads nothing back. Sums
// whose order varies are in fixed point, so every run gives the same bits.
#define SMALLEST_SIDE 64
#define FRAME_SIZE 22
#define MARGIN 5
#define FINE_SPACING 0.4f
#define CUTOFF_IN_NODES 4
// One point's charge. A group's charges fit 32 bits.
#define CHARGE 8388608.0f
#define WINDOW 32
#define FIXED_POINT 68719476736.0f

enum { SIDE, KERNEL_IS_NEW };
// RESPONSE starts the 4 x 4 potentials around a unit charge.
enum { LEFT, BOTTOM, SPACING, CUTOFF, KERNEL_FLOOR, LEAST_PAIR, RESPONSE };

// 11 operations a pair, from local memory; arithmetic binds it.
KERNEL repel_all_pairs(IN(float2) positions, uint count, OUT(float2) push, OUT(float) potentials) {
  SHARED float2 others[GROUP];
  const uint i = (uint)global_id();
  const float2 own = positions[min(i, count - 1)];
  float x = 0.0f, y = 0.0f, sum = 0.0f;
  for (uint first = 0; first < count; first += GROUP) {
    others[local_id()] = positions[min(first + local_id(), count - 1)];
    sync_group();
#pragma unroll 4
    for (uint j = 0; j < min((uint)GROUP, count - first); ++j) {
      const float dx = own.x - others[j].x, dy = own.y - others[j].y;
      const float q = first + j != i ? quick_divide(1.0f, fma(dx, dx, fma(dy, dy, 1.0f))) : 0.0f;
      sum += q;
      x = fma(q * q, dx, x);
      y = fma(q * q, dy, y);
    }
    sync_group();
  }
  if (i >= count) return;
  push[i] = make_float2(x, y);
  potentials[i] = sum;
}

// What the grid holds of 1 / (1 + r^2): its rise over the value at the grid's width, less the near part.
FUNCTION float far_kernel(float dx, float dy, float spacing, uint side, float cutoff) {
  const float squared = (dx * dx + dy * dy) * spacing * spacing, width = spacing * (float)side;
  const float kernel_floor = 1.0f / (1.0f + width * width);
  if (squared >= cutoff * cutoff) return (width * width - squared) * kernel_floor / (1.0f + squared);
  const float slope = 1.0f / (1.0f + cutoff * cutoff), u = (cutoff * cutoff - squared) * slope;
  return (1.0f + u) * (1.0f + u * u) * slope - kernel_floor;
}

// The filter (3 / (2 + cos))^2, which undoes the splines' blur, as weights on nodes. They fall 3.7-fold a
// node.
#define UNBLUR_REACH 14
FUNCTION float unblur_weight(int offset) {
  const float nodes = fabs((float)offset);
  return (offset % 2 == 0 ? 3.0f : -3.0f) * exp(-1.3169579f * nodes) * (nodes + 1.1547005f);
}

// One group. Spacings come from a fixed ladder, so that the kernel's spectrum seldom has to be made anew.
KERNEL plan_grid(IN(float2) lowest, IN(float2) highest, uint largest_side, OUT(uint) shape,
                 OUT(float) frame) {
  SHARED float scratch[GROUP];
  const float span = fmin(fmax(highest[0].x - lowest[0].x, highest[0].y - lowest[0].y), 1e15f);
  float spacing = FINE_SPACING;
  while (span > spacing * (float)(largest_side - MARGIN)) spacing *= 1.25f;
  const float cutoff = spacing > FINE_SPACING ? CUTOFF_IN_NODES * spacing : 0.0f;
  while (2.0f * span < spacing * (SMALLEST_SIDE - MARGIN) && spacing > 1e-9f) spacing /= 2.0f;
  uint side = SMALLEST_SIDE;
  while (side < largest_side && span > spacing * (float)(side - MARGIN)) side *= 2;

  const int lanes = GROUP / 16, lane = local_id() % lanes, offset = local_id() / lanes,
            taps = 2 * UNBLUR_REACH + 1;
  float response = 0.0f;
  for (int tap = lane; tap < taps * taps; tap += lanes) {
    const int m = tap % taps - UNBLUR_REACH, n = tap / taps - UNBLUR_REACH;
    response += unblur_weight(m) * unblur_weight(n) *
                far_kernel((float)(offset % 4 - m), (float)(offset / 4 - n), spacing, side, cutoff);
  }
  response = lanes_sum(response, lanes, scratch);
  if (lane == 0) frame[RESPONSE + offset] = response;
  if (local_id() != 0) return;
  shape[KERNEL_IS_NEW] = side != shape[SIDE] || spacing != frame[SPACING] ? 1 : 0;
  shape[SIDE] = side;
  // Nodes lie at whole multiples of the spacing, so the grid does not slide under the map as its rim moves.
  frame[LEFT] = floor(lowest[0].x / spacing) * spacing;
  frame[BOTTOM] = floor(lowest[0].y / spacing) * spacing;
  frame[SPACING] = spacing;
  frame[CUTOFF] = cutoff;
  frame[KERNEL_FLOOR] = 1.0f / (1.0f + spacing * (float)side * spacing * (float)side);
  frame[LEAST_PAIR] = 1.0f / (1.0f + 2.0f * span * span);
}

// A cell is the cutoff across, and has a border of empty ones. It lists its points through `next`.
FUNCTION uint cells_across(uint side) { return side / CUTOFF_IN_NODES + 2; }

KERNEL clear_grid(IN(uint) shape, IN(float) frame, OUT(ulong) charges, OUT(uint) heads, OUT(float) quadrant) {
  const uint side = shape[SIDE];
  for (uint at = (uint)global_id(); at < (side + 1) * (side + 1); at += group_count() * GROUP) {
    if (at < side * side) charges[at] = 0;
    if (at < cells_across(side) * cells_across(side)) heads[at] = NONE;
    if (shape[KERNEL_IS_NEW] == 0) continue;
    quadrant[at] =
        far_kernel((float)(at % (side + 1)), (float)(at / (side + 1)), frame[SPACING], side, frame[CUTOFF]);
  }
}

// Along one axis: the first of a point's four nodes, and its cubic B-spline weights and slopes on them.
typedef struct {
  uint node;
  float weights[4], slopes[4];
} Stencil;

FUNCTION Stencil stencil_at(float position, float origin, float spacing, uint side) {
  const float nodes = clamp((position - origin) / spacing, 0.0f, (float)(side - 4));
  const float t = nodes - floor(nodes), s = 1.0f - t;
  const Stencil stencil = {(uint)nodes,
                           {s * s * s / 6.0f, (0.5f * t - 1.0f) * t * t + 2.0f / 3.0f,
                            (0.5f * s - 1.0f) * s * s + 2.0f / 3.0f, t * t * t / 6.0f},
                           {-0.5f * s * s, (1.5f * t - 2.0f) * t, (2.0f - 1.5f * s) * s, 0.5f * t * t}};
  return stencil;
}

FUNCTION uint cell_at(uint column, uint row, uint side) {
  return (row / CUTOFF_IN_NODES + 1) * cells_across(side) + column / CUTOFF_IN_NODES + 1;
}

// 8 bytes and 16 atomic adds a point, which bind it. A group's points lie close together once reordered, so
// most adds go to a window in local memory, and each node of that to the grid once.
KERNEL spread(IN(float2) positions, uint count, IN(uint) shape, IN(float) frame, OUT(ulong) charges,
              OUT(uint) heads, OUT(uint) next) {
  SHARED uint window[WINDOW * WINDOW];
  const uint side = shape[SIDE], i = (uint)global_id();
  const float2 middle = positions[min(group_id() * GROUP + GROUP / 2, count - 1)];
  const uint left = stencil_at(middle.x, frame[LEFT], frame[SPACING], side).node - WINDOW / 2 + 2;
  const uint bottom = stencil_at(middle.y, frame[BOTTOM], frame[SPACING], side).node - WINDOW / 2 + 2;
  FOR_EACH (at, WINDOW * WINDOW) window[at] = 0;
  sync_group();
  if (i < count) {
    const Stencil x = stencil_at(positions[i].x, frame[LEFT], frame[SPACING], side);
    const Stencil y = stencil_at(positions[i].y, frame[BOTTOM], frame[SPACING], side);
    const bool in_window = x.node - left <= WINDOW - 4 && y.node - bottom <= WINDOW - 4;
#pragma unroll
    for (uint node = 0; node < 16; ++node) {
      const uint column = x.node + node % 4, row = y.node + node / 4;
      const uint charge = (uint)rint(x.weights[node % 4] * y.weights[node / 4] * CHARGE);
      if (in_window) {
        atomic_add(window + (row - bottom) * WINDOW + (column - left), charge);
      } else {
        atomic_add_wide(charges + row * side + column, charge);
      }
    }
    if (frame[CUTOFF] > 0.0f) next[i] = atomic_xchg(heads + cell_at(x.node, y.node, side), i);
  }
  sync_group();
  FOR_EACH (at, WINDOW * WINDOW) {
    if (window[at] != 0)
      atomic_add_wide(charges + ((bottom + at / WINDOW) * side + left + at % WINDOW), window[at]);
  }
}

KERNEL charges_to_floats(IN(uint) shape, IN(ulong) charges, OUT(float) grid) {
  for (uint at = (uint)global_id(); at < shape[SIDE] * shape[SIDE]; at += group_count() * GROUP) {
    grid[at] = (float)charges[at] / CHARGE;
  }
}

// In x and y the push, in z the potential. About 25 operations a pair; the latency of the lists binds it.
FUNCTION float4 repel_near_pairs(GLOBAL const float2* positions, uint i, uint cell, uint across, float cutoff,
                                 GLOBAL const uint* heads, GLOBAL const uint* next) {
  const float slope = 1.0f / (1.0f + cutoff * cutoff);
  slong x = 0, y = 0, sum = 0;
  for (uint around = 0; around < 9; ++around) {
    for (uint j = heads[cell - across - 1 + around / 3 * across + around % 3]; j != NONE; j = next[j]) {
      const float dx = positions[i].x - positions[j].x, dy = positions[i].y - positions[j].y;
      const float spread = fma(dx, dx, fma(dy, dy, 1.0f)), u = 1.0f - spread * slope;
      if (u <= 0.0f || j == i) continue;
      const float q = quick_divide(1.0f, spread), scaled = u * u * u * q * FIXED_POINT;
      sum += (slong)(scaled * u);
      x += (slong)(scaled * fma(u, q, 4.0f * slope) * dx);
      y += (slong)(scaled * fma(u, q, 4.0f * slope) * dy);
    }
  }
  return make_float4((float)x / FIXED_POINT, (float)y / FIXED_POINT, (float)sum / FIXED_POINT, 0.0f);
}

// Reads the potential and its slopes, less the point's effect on itself. 20 bytes, 16 nodes from cache and
// about 300 operations a point; arithmetic binds it.
KERNEL sample(IN(float2) positions, uint count, IN(uint) shape, IN(float) frame, IN(float) grid,
              IN(uint) heads, IN(uint) next, OUT(float2) push, OUT(float) potentials) {
  if (global_id() >= count) return;
  const uint side = shape[SIDE], i = (uint)global_id();
  const Stencil x = stencil_at(positions[i].x, frame[LEFT], frame[SPACING], side);
  const Stencil y = stencil_at(positions[i].y, frame[BOTTOM], frame[SPACING], side);
  // Slopes are taken of offsets from one node, or they would drown in the potential's rounding.
  const float level = grid[(y.node + 1) * side + x.node + 1];
  float potential = level, slope_x = 0.0f, slope_y = 0.0f;
#pragma unroll
  for (int column = 0; column < 4; ++column) {
    float own[4] = {0.0f};
#pragma unroll
    for (int at = 0; at < 16; ++at) {
      own[at / 4] += x.weights[at % 4] * frame[RESPONSE + at / 4 * 4 + max(at % 4 - column, column - at % 4)];
    }
#pragma unroll
    for (int row = 0; row < 4; ++row) {
      float value = grid[(y.node + row) * side + x.node + column] - level;
#pragma unroll
      for (int from = 0; from < 4; ++from) value -= y.weights[from] * own[max(from - row, row - from)];
      potential += value * x.weights[column] * y.weights[row];
      slope_x += value * x.slopes[column] * y.weights[row];
      slope_y += value * x.weights[column] * y.slopes[row];
    }
  }
  float4 pairs = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  if (frame[CUTOFF] > 0.0f) {
    pairs = repel_near_pairs(positions, i, cell_at(x.node, y.node, side), cells_across(side), frame[CUTOFF],
                             heads, next);
  }
  const float to_push = -0.5f / frame[SPACING], others = (float)(count - 1);
  push[i] = make_float2(fma(slope_x, to_push, pairs.x), fma(slope_y, to_push, pairs.y));
  // Rounding must not take it below what the widest possible pairs would give.
  potentials[i] = fmax(potential + pairs.z + frame[KERNEL_FLOOR] * others, frame[LEAST_PAIR] * others);
}
