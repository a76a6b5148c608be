// Lennard-Jones atoms, in units of sigma, epsilon and their mass. A place is three 32-bit fractions of the
// box and the atom's number, so a difference of places wraps to the nearest image by itself. Each atom lists
// all its neighbours and sums its own force. A pair costs 20 bytes, mostly cached, and about 20 operations;
// the cache binds it. The CPU shares all but the kernels.
#define NEEDS_LISTS 1
#define IS_TOO_FAST 2

// Of the thermostat: a step multiplies a velocity by `keep`, and adds up to `jolt` on each axis.
typedef struct {
  float grain_x, grain_y, grain_z, dt, cutoff_squared, reach_squared, leeway_squared, fastest_squared, keep,
      jolt;
  uint cells_x, cells_y, cells_z;
} Rules;

FUNCTION uint cell_along(uint place, uint cells) { return (uint)((ulong)place * cells >> 32); }

FUNCTION uint cell_of(uint4 place, GLOBAL const Rules* rules) {
  return (cell_along(place.z, rules->cells_z) * rules->cells_y + cell_along(place.y, rules->cells_y)) *
             rules->cells_x +
         cell_along(place.x, rules->cells_x);
}

// Neighbour 0, 1 or 2 of a cell on one axis; with fewer cells there are fewer neighbours.
FUNCTION uint beside(uint cell, uint which, uint cells) { return (cell + cells - 1 + which) % cells; }

// Three uniform numbers from -1 to 1.
FUNCTION float4 jolts(ulong key, uint atom) {
  const ulong bits = draw_bits(key, atom);
  const float grain = 1.0f / 1048576.0f, shift = 0.5f * grain - 1.0f;
  const float4 made = {grain * (float)(uint)(bits & 0x1FFFFF) + shift,
                       grain * (float)(uint)(bits >> 21 & 0x1FFFFF) + shift,
                       grain * (float)(uint)(bits >> 43) + shift, 0.0f};
  return made;
}

#ifdef KERNEL
// With its square in w.
FUNCTION float4 offset(uint4 to, uint4 from, GLOBAL const Rules* rules) {
  const float x = rules->grain_x * (float)(int)(to.x - from.x),
              y = rules->grain_y * (float)(int)(to.y - from.y),
              z = rules->grain_z * (float)(int)(to.z - from.z);
  return make_float4(x, y, z, x * x + y * y + z * z);
}

FUNCTION float4 plus_times(float4 a, float k, float4 b) {
  return make_float4(a.x + k * b.x, a.y + k * b.y, a.z + k * b.z, 0.0f);
}

KERNEL move_atoms(OUT(uint4) places, OUT(float4) velocities, IN(float4) forces, IN(uint4) anchors, uint count,
                  IN(uint) numbers, ulong key, OUT(uint) alarms) {
  GLOBAL const Rules* rules = (GLOBAL const Rules*)numbers;
  const ulong i = global_id();
  if (i >= count) return;
  uint4 place = places[i];
  const float4 zero = make_float4(0.0f, 0.0f, 0.0f, 0.0f),
               before = plus_times(velocities[i], 0.5f * rules->dt, forces[i]);
  const float4 after =
      rules->keep < 1.0f ? plus_times(plus_times(zero, rules->keep, before), rules->jolt, jolts(key, place.w))
                         : before;
  const float4 path = plus_times(zero, 0.5f * rules->dt, plus_times(before, 1.0f, after));
  if (!(path.x * path.x + path.y * path.y + path.z * path.z <= rules->fastest_squared)) {
    atomic_or(alarms, (uint)IS_TOO_FAST);
    return;
  }
  place.x += (uint)(slong)rint(path.x / rules->grain_x),
      place.y += (uint)(slong)rint(path.y / rules->grain_y),
      place.z += (uint)(slong)rint(path.z / rules->grain_z);
  places[i] = place, velocities[i] = after;
  if (offset(place, anchors[i], rules).w > rules->leeway_squared) atomic_or(alarms, (uint)NEEDS_LISTS);
}

KERNEL find_cells(IN(uint4) places, uint count, IN(uint) numbers, OUT(uint) cells) {
  if (global_id() < count) cells[global_id()] = cell_of(places[global_id()], (GLOBAL const Rules*)numbers);
}

// Neighbour k of atom i goes to k * count + i, if k is below `room`. `longest` gets a greater count.
KERNEL list_neighbors(IN(uint4) places, uint count, IN(uint) starts, IN(uint) numbers, uint room,
                      OUT(uint) lists, OUT(uint) sizes, OUT(uint) longest) {
  GLOBAL const Rules* rules = (GLOBAL const Rules*)numbers;
  const ulong i = global_id();
  if (i >= count) return;
  const uint4 own = places[i];
  const uint nx = rules->cells_x, ny = rules->cells_y, nz = rules->cells_z;
  uint size = 0;
  for (uint near = 0; near < 27; ++near) {
    if (near % 3 >= nx || near / 3 % 3 >= ny || near / 9 >= nz) continue;
    const uint cell =
        (beside(cell_along(own.z, nz), near / 9, nz) * ny + beside(cell_along(own.y, ny), near / 3 % 3, ny)) *
            nx +
        beside(cell_along(own.x, nx), near % 3, nx);
    for (uint j = starts[cell]; j < starts[cell + 1]; ++j) {
      if (j == i || offset(own, places[j], rules).w >= rules->reach_squared) continue;
      if (size < room) lists[(ulong)size * count + i] = j;
      ++size;
    }
  }
  sizes[i] = size;
  if (size > room) atomic_max(longest, size);
}

KERNEL sum_forces(IN(uint4) places, uint count, IN(uint) lists, IN(uint) sizes, IN(uint) numbers, float kick,
                  OUT(float4) forces, OUT(float4) velocities) {
  GLOBAL const Rules* rules = (GLOBAL const Rules*)numbers;
  const ulong i = global_id();
  if (i >= count) return;
  const uint4 own = places[i];
  float4 sum = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  for (uint k = 0; k < sizes[i]; ++k) {
    const float4 apart = offset(own, places[lists[(ulong)k * count + i]], rules);
    const float second = quick_divide(1.0f, apart.w), sixth = second * second * second;
    if (apart.w < rules->cutoff_squared)
      sum = plus_times(sum, (48.0f * sixth - 24.0f) * sixth * second, apart);
  }
  forces[i] = sum, velocities[i] = plus_times(velocities[i], kick, sum);
}
#endif
