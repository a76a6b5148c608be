// The flow equations of BT, SP and LU, and their three solvers, in float64. The text works on `lanes`: one
// number on a device, and a vector of neighbouring points on the CPU. `get` and `put` move those by a Walk.
// The five unknowns are the density, three momenta and the energy. An axis is handled as x, by taking the
// momenta in turn from it. Arithmetic binds BT; memory binds SP and LU on a device.
#ifdef KERNEL
#undef RESIDENT_GROUPS
#define RESIDENT_GROUPS 1
#define UNROLL _Pragma("unroll")
typedef double lanes;
typedef uint Walk;
#define get(place, walk) (*(place))
#define put(place, value, walk) (*(place) = (value))
#endif

#define GAMMA 1.4
#define VISCOSITY 0.1
// Over the viscosity.
#define CONDUCTION 1.96
#define FOURTH_ORDER 0.25
#define OMEGA 1.2

// The steps between neighbours in y and z, and between the unknowns.
typedef struct {
  ulong row, plane, field;
  uint side;
  double dt;
} Cube;
typedef struct {
  lanes at[5];
} Five;
typedef struct {
  Five rows[5];
} Block;
// `energy` and `kinetic` are per mass.
typedef struct {
  lanes density, volume, velocity[3], energy, kinetic;
} Flow;

FUNCTION ulong step_of(Cube cube, uint axis) { return axis == 0 ? 1 : axis == 1 ? cube.row : cube.plane; }
FUNCTION uint unknown_of(uint m, uint axis) { return m == 0 || m == 4 ? m : 1 + (m - 1 + axis) % 3; }
FUNCTION double smoothing_of(uint axis) { return axis == 2 ? 1.0 : 0.75; }

FUNCTION Five get_five(GLOBAL const double* first, Cube cube, uint axis, Walk walk) {
  Five own;
  UNROLL for (uint m = 0; m < 5; ++m) own.at[m] = get(first + unknown_of(m, axis) * cube.field, walk);
  return own;
}

FUNCTION void put_five(GLOBAL double* first, Five own, Cube cube, uint axis, Walk walk) {
  UNROLL for (uint m = 0; m < 5; ++m) put(first + unknown_of(m, axis) * cube.field, own.at[m], walk);
}

FUNCTION Five all_five(lanes value) {
  const Five own = {{value, value, value, value, value}};
  return own;
}

// a + k b
FUNCTION Five plus_times(Five a, lanes k, Five b) {
  UNROLL for (uint m = 0; m < 5; ++m) a.at[m] = a.at[m] + k * b.at[m];
  return a;
}

FUNCTION Flow flow_of(Five u) {
  const lanes volume = 1.0 / u.at[0], x = volume * u.at[1], y = volume * u.at[2], z = volume * u.at[3];
  const Flow flow = {u.at[0], volume, {x, y, z}, volume * u.at[4], 0.5 * (x * x + y * y + z * z)};
  return flow;
}

// What a point adds to its neighbour's rate: `carry` times the flux along x, and `spread` times what
// diffuses.
FUNCTION Five exchange(Five u, double carry, double spread, double smoothing) {
  const Flow f = flow_of(u);
  const lanes pressure = (GAMMA - 1) * (u.at[4] - f.density * f.kinetic), x = f.velocity[0],
              through = carry * x + spread * smoothing;
  const double viscous = spread * VISCOSITY;
  const Five own = {{through * u.at[0], through * u.at[1] + carry * pressure + 4.0 / 3 * viscous * x,
                     through * u.at[2] + viscous * f.velocity[1], through * u.at[3] + viscous * f.velocity[2],
                     through * u.at[4] + carry * pressure * x +
                         viscous * ((1 - CONDUCTION) * f.kinetic + 1.0 / 6 * x * x + CONDUCTION * f.energy)}};
  return own;
}

// How the velocities (at 1 to 3), the energy a mass (at 4) and the pressure (at 0) change with the unknowns.
FUNCTION Five changes_of(Flow f, Five w) {
  Five own;
  own.at[0] = (GAMMA - 1) * (w.at[4] + f.kinetic * w.at[0] - f.velocity[0] * w.at[1] -
                             f.velocity[1] * w.at[2] - f.velocity[2] * w.at[3]);
  UNROLL for (uint k = 0; k < 3; ++k) own.at[k + 1] = f.volume * (w.at[k + 1] - f.velocity[k] * w.at[0]);
  own.at[4] = f.volume * (w.at[4] - f.energy * w.at[0]);
  return own;
}

// The derivative of `exchange`, with `diagonal` in place of its smoothing.
FUNCTION Block jacobian(Flow f, double carry, double spread, double diagonal) {
  const lanes x = f.velocity[0], y = f.velocity[1], z = f.velocity[2],
              viscous = spread * VISCOSITY * f.volume, zero = 0.0;
  const lanes through = carry * x, loss = (GAMMA - 1) * carry,
              enthalpy = GAMMA * f.energy - (GAMMA - 1) * f.kinetic, shear = through + viscous;
  const lanes heat = (1 - CONDUCTION) * viscous - (GAMMA - 1) * through, normal = 4.0 / 3 * viscous;
  const Block block = {
      {{{diagonal, carry, zero, zero, zero}},
       {{loss * f.kinetic - (through + normal) * x, diagonal + (3 - GAMMA) * through + normal,
         zero - loss * y, zero - loss * z, loss}},
       {{zero - shear * y, carry * y, diagonal + shear, zero, zero}},
       {{zero - shear * z, carry * z, zero, diagonal + shear, zero}},
       {{through * ((GAMMA - 1) * f.kinetic - enthalpy) -
             viscous * (2 * (1 - CONDUCTION) * f.kinetic + 1.0 / 3 * x * x + CONDUCTION * f.energy),
         carry * enthalpy + (heat + 1.0 / 3 * viscous) * x, heat * y, heat * z,
         diagonal + GAMMA * through + CONDUCTION * viscous}}}};
  return block;
}

FUNCTION Five product(Block block, Five w) {
  Five own;
  UNROLL for (uint m = 0; m < 5; ++m) {
    own.at[m] = block.rows[m].at[0] * w.at[0];
    UNROLL for (uint k = 1; k < 5; ++k) own.at[m] = own.at[m] + block.rows[m].at[k] * w.at[k];
  }
  return own;
}

// Takes unknowns in the order of an axis to that of the next.
FUNCTION Five turned(Five a) {
  const Five own = {{a.at[0], a.at[2], a.at[3], a.at[1], a.at[4]}};
  return own;
}

// 1 from 1 on, and 0 up to 0.
FUNCTION lanes is_positive(lanes index) { return min(max(index, (lanes)0.0), (lanes)1.0); }

// change = dt * (the rate at a point - forcing). Its index is (x, y, z).
FUNCTION void find_change(GLOBAL const double* u, GLOBAL const double* forcing, GLOBAL double* change,
                          Cube cube, lanes x, double y, double z, Walk walk) {
  const double carry = 0.5 * (cube.side - 1), spread = 4 * carry * carry;
  Five own = get_five(u, cube, 0, walk),
       rate = plus_times(all_five(0.0), -1.0, get_five(forcing, cube, 0, walk));
  UNROLL for (uint axis = 0; axis < 3; ++axis) {
    const ulong step = step_of(cube, axis);
    const lanes index = axis == 0 ? x : (lanes)(axis == 1 ? y : z), rest = cube.side - 1.0 - index;
    const Five before = get_five(u - step, cube, axis, walk), after = get_five(u + step, cube, axis, walk);
    Five sum = plus_times(exchange(before, carry, spread, smoothing_of(axis)), 1.0,
                          exchange(after, -carry, spread, smoothing_of(axis)));
    sum = plus_times(sum, 1.0, exchange(own, 0.0, -2 * spread, smoothing_of(axis)));
    // The fourth difference leaves out the boundary's points.
    const lanes has_before = is_positive(index - 1.0), has_after = is_positive(rest - 1.0);
    sum = plus_times(plus_times(sum, 4 * FOURTH_ORDER * has_before, before), 4 * FOURTH_ORDER * has_after,
                     after);
    sum = plus_times(sum, -FOURTH_ORDER * (4.0 + has_before + has_after), own);
    sum = plus_times(sum, -FOURTH_ORDER * is_positive(index - 2.0), get_five(u - 2 * step, cube, axis, walk));
    sum = plus_times(sum, -FOURTH_ORDER * is_positive(rest - 2.0), get_five(u + 2 * step, cube, axis, walk));
    rate = turned(plus_times(rate, 1.0, sum)), own = turned(own);
  }
  put_five(change, plus_times(all_five(0.0), cube.dt, rate), cube, 0, walk);
}

// BT along a line, from its point on the boundary. The last axis adds the result to u. `room` has 25 values a
// point, `gap` apart.
FUNCTION void solve_blocks(GLOBAL double* u, GLOBAL double* change, Cube cube, uint axis, Walk walk,
                           GLOBAL double* room, ulong gap, Walk whole) {
  const double carry = 0.5 * cube.dt * (cube.side - 1), spread = 2 * carry * (cube.side - 1),
               smoothing = spread * smoothing_of(axis);
  const ulong step = step_of(cube, axis);
  Five solved = all_five(0.0);
  Flow before = flow_of(get_five(u, cube, axis, walk)), own = flow_of(get_five(u + step, cube, axis, walk));
  for (uint i = 1; i + 1 < cube.side; ++i) {
    Block middle = jacobian(own, 0.0, 2 * spread, 1 + 2 * smoothing);
    const Block left = jacobian(before, -carry, -spread, -smoothing);
    solved = plus_times(get_five(change + i * step, cube, axis, walk), -1.0, product(left, solved));
    UNROLL for (uint k = 0; k < 5; ++k) {
      if (i == 1) continue;
      Five row;
      UNROLL for (uint j = 0; j < 5; ++j) row.at[j] = get(room + (25 * (i - 1) + 5 * k + j) * gap, whole);
      UNROLL for (uint m = 0; m < 5; ++m) middle.rows[m] =
          plus_times(middle.rows[m], 0.0 - left.rows[m].at[k], row);
    }
    // Gauss and Jordan's inverse, in place.
    UNROLL for (uint k = 0; k < 5; ++k) {
      const lanes pivot = 1.0 / middle.rows[k].at[k];
      UNROLL for (uint j = 0; j < 5; ++j) middle.rows[k].at[j] =
          j == k ? pivot : pivot * middle.rows[k].at[j];
      UNROLL for (uint m = 0; m < 5; ++m) {
        if (m == k) continue;
        const lanes factor = 0.0 - middle.rows[m].at[k];
        middle.rows[m].at[k] = 0.0;
        middle.rows[m] = plus_times(middle.rows[m], factor, middle.rows[k]);
      }
    }
    solved = product(middle, solved);
    put_five(change + i * step, solved, cube, axis, walk);
    before = own, own = flow_of(get_five(u + (i + 1) * step, cube, axis, walk));
    const Block right = jacobian(own, carry, -spread, -smoothing);
    UNROLL for (uint m = 0; m < 5; ++m) {
      Five row = all_five(0.0);
      UNROLL for (uint k = 0; k < 5; ++k) row = plus_times(row, middle.rows[m].at[k], right.rows[k]);
      UNROLL for (uint j = 0; j < 5; ++j) put(room + (25 * i + 5 * m + j) * gap, row.at[j], whole);
    }
  }
  solved = all_five(0.0);
  for (uint i = cube.side - 2; i > 0; --i) {
    Five next = get_five(change + i * step, cube, axis, walk);
    UNROLL for (uint m = 0; m < 5; ++m) {
      UNROLL for (uint k = 0; k < 5; ++k) next.at[m] =
          next.at[m] - get(room + (25 * i + 5 * m + k) * gap, whole) * solved.at[k];
    }
    solved = next;
    if (axis == 2) next = plus_times(get_five(u + i * step, cube, axis, walk), 1.0, solved);
    put_five((axis == 2 ? u : change) + i * step, next, cube, axis, walk);
  }
}

FUNCTION lanes sound_of(Flow f) { return sqrt(GAMMA * (GAMMA - 1) * (f.energy - f.kinetic)); }

// SP along a line, as `solve_blocks`, with 6 values of room a point. Between the axes, `change` holds those
// of the entropy, the velocities and the pressure over density and sound. Each axis splits the last into two
// waves.
FUNCTION void solve_waves(GLOBAL double* u, GLOBAL double* change, Cube cube, uint axis, Walk walk,
                          GLOBAL double* room, ulong gap, Walk whole) {
  const double carry = 0.5 * cube.dt * (cube.side - 1), spread = 2 * carry * (cube.side - 1),
               fourth = FOURTH_ORDER * cube.dt;
  const double smoothing = spread * smoothing_of(axis), viscous = spread * VISCOSITY * CONDUCTION;
  const ulong step = step_of(cube, axis);
  // The last two rows, as x[i] + near x[i + 1] + far x[i + 2] = solved.
  Five solved = all_five(0.0), older = solved;
  lanes near[3] = {0.0, 0.0, 0.0}, far[3] = {0.0, 0.0, 0.0}, old_near[3] = {0.0, 0.0, 0.0},
        old_far[3] = {0.0, 0.0, 0.0};
  Flow before = flow_of(get_five(u, cube, axis, walk)), own = flow_of(get_five(u + step, cube, axis, walk));
  lanes sound_before = sound_of(before), sound = sound_of(own);
  for (uint i = 1; i + 1 < cube.side; ++i) {
    const Flow after = flow_of(get_five(u + (i + 1) * step, cube, axis, walk));
    const lanes sound_after = sound_of(after);
    Five given = get_five(change + i * step, cube, axis, walk);
    if (axis == 0) {
      const Five changes = changes_of(own, given);
      const lanes slowness = 1.0 / sound, entropy = given.at[0] - changes.at[0] * slowness * slowness;
      given = changes, given.at[0] = entropy, given.at[4] = changes.at[0] * slowness * own.volume;
    }
    const lanes along = given.at[1];
    given.at[1] = given.at[4] + along, given.at[4] = given.at[4] - along;
    const lanes center =
        1 + 2 * smoothing + fourth * (i == 1 || i + 2 == cube.side ? 5 : 6) + 2 * viscous * own.volume;
    const Five last = solved;
    UNROLL for (uint wave = 0; wave < 3; ++wave) {
      const double side = wave == 0 ? 0 : wave == 1 ? 1 : -1;
      const lanes left = -smoothing - 4 * fourth - carry * (before.velocity[0] + side * sound_before) -
                         viscous * before.volume - fourth * old_near[wave];
      const lanes right = -smoothing - 4 * fourth + carry * (after.velocity[0] + side * sound_after) -
                          viscous * after.volume - left * far[wave];
      const lanes pivot = 1.0 / (center - fourth * old_far[wave] - left * near[wave]);
      old_near[wave] = near[wave], old_far[wave] = far[wave], near[wave] = pivot * right,
      far[wave] = pivot * fourth;
      put(room + (6 * i + wave) * gap, near[wave], whole),
          put(room + (6 * i + 3 + wave) * gap, far[wave], whole);
      UNROLL for (uint m = 0; m < 5; ++m) {
        if (wave == (m == 1 ? 1u : m == 4 ? 2u : 0u))
          solved.at[m] = pivot * (given.at[m] - fourth * older.at[m] - left * last.at[m]);
      }
    }
    put_five(change + i * step, solved, cube, axis, walk);
    older = last, before = own, own = after, sound_before = sound, sound = sound_after;
  }
  solved = older = all_five(0.0);
  for (uint i = cube.side - 2; i > 0; --i) {
    Five next = get_five(change + i * step, cube, axis, walk);
    UNROLL for (uint m = 0; m < 5; ++m) {
      const uint wave = m == 1 ? 1 : m == 4 ? 2 : 0;
      next.at[m] = next.at[m] - get(room + (6 * i + 3 + wave) * gap, whole) * older.at[m] -
                   get(room + (6 * i + wave) * gap, whole) * solved.at[m];
    }
    older = solved, solved = next;
    next.at[1] = 0.5 * (solved.at[1] - solved.at[4]), next.at[4] = 0.5 * (solved.at[1] + solved.at[4]);
    if (axis == 2) {
      Five state = get_five(u + i * step, cube, axis, walk);
      const Flow f = flow_of(state);
      const lanes speed = sound_of(f), squeeze = f.density * next.at[4], mass = next.at[0] + squeeze / speed;
      state.at[0] = state.at[0] + mass,
      state.at[4] = state.at[4] + f.kinetic * mass + 1 / (GAMMA - 1) * speed * squeeze;
      UNROLL for (uint k = 0; k < 3; ++k) {
        state.at[k + 1] = state.at[k + 1] + f.density * next.at[k + 1] + f.velocity[k] * mass;
        state.at[4] = state.at[4] + f.density * f.velocity[k] * next.at[k + 1];
      }
      next = state;
    }
    put_five((axis == 2 ? u : change) + i * step, next, cube, axis, walk);
  }
}

// LU at a point: the lower triangle's sweep takes the three neighbours before it, and the upper one's those
// after it.
FUNCTION void relax(GLOBAL const double* u, GLOBAL double* change, Cube cube, uint is_lower, Walk walk) {
  const double carry = 0.5 * cube.dt * (cube.side - 1), spread = 2 * carry * (cube.side - 1);
  const Five own = get_five(change, cube, 0, walk);
  Five sum = all_five(0.0);
  if (is_lower) sum = own;
  UNROLL for (uint axis = 0; axis < 3; ++axis) {
    const slong step = is_lower ? -(slong)step_of(cube, axis) : (slong)step_of(cube, axis);
    const Block block = jacobian(flow_of(get_five(u + step, cube, axis, walk)), is_lower ? -carry : carry,
                                 -spread, -spread * smoothing_of(axis));
    sum = turned(plus_times(sum, -OMEGA, product(block, get_five(change + step, cube, axis, walk))));
  }
  // The diagonal block has only what diffuses along the three axes, and is triangular.
  const Flow f = flow_of(get_five(u, cube, 0, walk));
  const double diagonal = 1 + 2 * spread * (smoothing_of(0) + smoothing_of(1) + smoothing_of(2));
  const lanes viscous = 2 * spread * VISCOSITY * f.volume, shear = 10.0 / 3 * viscous,
              heat = 3 * CONDUCTION * viscous, pivot = 1.0 / (diagonal + shear);
  sum.at[0] = 1 / diagonal * sum.at[0];
  sum.at[4] = sum.at[4] + heat * f.energy * sum.at[0];
  UNROLL for (uint k = 0; k < 3; ++k) {
    const lanes carried = f.velocity[k] * sum.at[0];
    sum.at[k + 1] = pivot * (sum.at[k + 1] + shear * carried);
    sum.at[4] = sum.at[4] - (shear - heat) * f.velocity[k] * (sum.at[k + 1] - carried);
  }
  sum.at[4] = sum.at[4] / (diagonal + heat);
  if (!is_lower) sum = plus_times(own, 1.0, sum);
  put_five(change, sum, cube, 0, walk);
}

#ifdef KERNEL
FUNCTION Cube cube_of(uint side, ulong row, ulong plane, ulong field, double dt) {
  const Cube cube = {row, plane, field, side, dt};
  return cube;
}

KERNEL find_changes(uint side, ulong row, ulong plane, ulong field, double dt, ulong origin, IN(double) u,
                    IN(double) forcing, OUT(double) change) {
  const uint inner = side - 2, i = (uint)global_id(), x = 1 + i % inner, y = 1 + i / inner % inner,
             z = 1 + i / inner / inner;
  const ulong at = origin + x + y * row + z * plane;
  if (z <= inner)
    find_change(u + at, forcing + at, change + at, cube_of(side, row, plane, field, dt), x, y, z, 0);
}

// Where an item's line starts.
FUNCTION ulong line_start(Cube cube, uint axis) {
  const uint inner = cube.side - 2, i = (uint)global_id();
  return (1 + i % inner) * step_of(cube, axis == 0 ? 1 : 0) +
         (1 + i / inner) * step_of(cube, axis == 2 ? 1 : 2);
}

KERNEL solve_block_lines(uint side, ulong row, ulong plane, ulong field, double dt, ulong origin, uint axis,
                         OUT(double) u, OUT(double) change, OUT(double) room) {
  const Cube cube = cube_of(side, row, plane, field, dt);
  const ulong lines = (side - 2) * (side - 2), at = origin + line_start(cube, axis);
  if (global_id() < lines) solve_blocks(u + at, change + at, cube, axis, 0, room + global_id(), lines, 0);
}

KERNEL solve_wave_lines(uint side, ulong row, ulong plane, ulong field, double dt, ulong origin, uint axis,
                        OUT(double) u, OUT(double) change, OUT(double) room) {
  const Cube cube = cube_of(side, row, plane, field, dt);
  const ulong lines = (side - 2) * (side - 2), at = origin + line_start(cube, axis);
  if (global_id() < lines) solve_waves(u + at, change + at, cube, axis, 0, room + global_id(), lines, 0);
}

// The points whose indices add up to `level` do not depend on each other.
KERNEL relax_level(uint side, ulong row, ulong plane, ulong field, double dt, ulong origin, uint level,
                   uint is_lower, IN(double) u, OUT(double) change) {
  const uint inner = side - 2, i = (uint)global_id(), y = 1 + i % inner, z = 1 + i / inner, x = level - y - z;
  const ulong at = origin + x + y * row + z * plane;
  if (z <= inner && x - 1 < inner)
    relax(u + at, change + at, cube_of(side, row, plane, field, dt), is_lower, 0);
}
#endif
