// Gravity by the direct sum, and by a tree. The tree needs no pointers: the bodies are sorted along Hilbert's
// curve, a leaf has 8 neighbours in that order, and each other node has 4 nodes. 32 bodies walk it as one, so
// their items never diverge. A pair costs 12 operations and a root, which bind both. The CPU shares all but
// the kernels. Lengths and masses are scaled to about 1.
#define LEAF_BITS 3
#define TEAM_BITS 5
#define KEY_BITS 20
#define TARGETS 2

#ifdef KERNEL
#ifndef WIDE
typedef float real;
#else
typedef double real;
#undef RESIDENT_GROUPS
#define RESIDENT_GROUPS 3
#endif
#endif

typedef struct {
  real x, y, z, mass;
} Body;
// The centre of mass, the corners of the bounds, and the squared distance within which the node is opened.
typedef struct {
  Body center, low, high;
  real opening;
} Node;
// `scale` takes a length to a Body's, and `pull` a sum of Bodies' masses over squares to an acceleration.
typedef struct {
  real dt, scale, pull, softening_squared, theta;
} Laws;
typedef struct {
  uint depth, index;
} Place;

FUNCTION uint key_cell(real value, real low, real extent) {
  const real cell = (value - low) / extent * (real)(1 << KEY_BITS);
  return cell > 0 ? (uint)min(cell, (real)((1 << KEY_BITS) - 1)) : 0;
}

// After Skilling (2004): each bit of the coordinates turns or mirrors all lower ones, and the result is a
// Gray code.
FUNCTION ulong hilbert_key(Body body, Body low, real extent) {
  uint x = key_cell(body.x, low.x, extent), y = key_cell(body.y, low.y, extent),
       z = key_cell(body.z, low.z, extent);
  ulong key = 0;
  for (uint bit = KEY_BITS; bit-- > 0;) {
    const uint lower = (1u << bit) - 1, in_x = x >> bit & 1, in_y = y >> bit & 1, in_z = z >> bit & 1;
    key = key << 3 | in_x << 2 | in_y << 1 | in_z;
    x ^= lower & (0u - in_x);
    const uint with_y = (x ^ y) & lower & (in_y - 1);
    x ^= with_y | (lower & (0u - in_y)), y ^= with_y;
    const uint with_z = (x ^ z) & lower & (in_z - 1);
    x ^= with_z | (lower & (0u - in_z)), z ^= with_z;
  }
  for (uint shift = 1; shift < 64; shift *= 2) key ^= key >> shift;
  return key;
}

// `leaves` is the depth of the leaves.
FUNCTION uint span_bits(Place place, uint leaves) { return LEAF_BITS + 2 * (leaves - place.depth); }
FUNCTION uint first_body(Place place, uint leaves) { return place.index << span_bits(place, leaves); }
FUNCTION uint node_number(Place place) { return (0x55555555u & ((1u << 2 * place.depth) - 1)) + place.index; }

FUNCTION Place first_child(Place place) {
  const Place child = {place.depth + 1, 4 * place.index};
  return child;
}

// The next that does not lie within this one. After the last, its first body is beyond the count.
FUNCTION Place passed(Place place) {
  for (++place.index; place.depth > 0 && place.index % 4 == 0; --place.depth) place.index /= 4;
  return place;
}

// While a node is made, its centre holds the sum of mass times the offset from the `anchor`.
FUNCTION Node joined(Node node, Body anchor, Body center, Body low, Body high) {
  node.center.x += center.mass * (center.x - anchor.x), node.center.y += center.mass * (center.y - anchor.y);
  node.center.z += center.mass * (center.z - anchor.z), node.center.mass += center.mass;
  node.low.x = min(node.low.x, low.x), node.low.y = min(node.low.y, low.y),
  node.low.z = min(node.low.z, low.z);
  node.high.x = max(node.high.x, high.x), node.high.y = max(node.high.y, high.y),
  node.high.z = max(node.high.z, high.z);
  return node;
}

FUNCTION real squared(real x, real y, real z) { return x * x + y * y + z * z; }

// The depth below must be done.
FUNCTION Node made_node(Place place, uint leaves, GLOBAL const Body* bodies, uint count,
                        GLOBAL const Node* nodes, real theta) {
  const uint first = first_body(place, leaves);
  const Body anchor = bodies[first];
  Node node = {{0, 0, 0, 0}, anchor, anchor, 0};
  if (place.depth == leaves) {
    for (uint i = first; i < min(first + (1u << LEAF_BITS), count); ++i)
      node = joined(node, anchor, bodies[i], bodies[i], bodies[i]);
  } else {
    for (Place child = first_child(place);
         child.index / 4 == place.index && first_body(child, leaves) < count; ++child.index) {
      GLOBAL const Node* inner = nodes + node_number(child);
      node = joined(node, anchor, inner->center, inner->low, inner->high);
    }
  }
  const real mass = node.center.mass > 0 ? node.center.mass : 1;
  const Body c = {anchor.x + node.center.x / mass, anchor.y + node.center.y / mass,
                  anchor.z + node.center.z / mass, node.center.mass};
  node.center = c;
  node.opening = squared(max(c.x - node.low.x, node.high.x - c.x), max(c.y - node.low.y, node.high.y - c.y),
                         max(c.z - node.low.z, node.high.z - c.z)) /
                 (theta * theta);
  return node;
}

// From a node's centre to the bounds, squared. Beyond the node's opening, all within them take it as one
// body. With theta up to 1, that is never a node of their own.
FUNCTION real gap_between(GLOBAL const Node* node, Body low, Body high) {
  const Body c = node->center;
  return squared(max(max(low.x - c.x, c.x - high.x), (real)0), max(max(low.y - c.y, c.y - high.y), (real)0),
                 max(max(low.z - c.z, c.z - high.z), (real)0));
}

#ifdef KERNEL
// `motion` has planes of `count` values: the position, the velocity, the acceleration, the mass and the
// potential.
#define VELOCITY 3
#define ACCELERATION 6
#define MASS 9
#define POTENTIAL 10
// What a sum is for: 0 the accelerations, 1 those and a step's last kick, 2 the potentials.
#define FOR_KICK 1
#define FOR_POTENTIAL 2

KERNEL place_bodies(OUT(real) motion, uint count, IN(real) numbers, uint moves, OUT(real) bodies,
                    OUT(float4) places) {
  const Laws laws = *(GLOBAL const Laws*)numbers;
  const ulong i = global_id(), n = count;
  if (i >= n) return;
  for (uint axis = 0; axis < 3; ++axis) {
    GLOBAL real* own = motion + axis * n + i;
    if (moves)
      own[VELOCITY * n] += laws.dt / 2 * own[ACCELERATION * n], own[0] += laws.dt * own[VELOCITY * n];
    bodies[4 * i + axis] = laws.scale * own[0];
  }
  bodies[4 * i + 3] = motion[MASS * n + i];
  places[i] = make_float4((float)bodies[4 * i], (float)bodies[4 * i + 1], (float)bodies[4 * i + 2], 0.0f);
}

KERNEL find_keys(IN(real) bodies, uint count, IN(float) low, IN(float) high, OUT(uint) low_keys,
                 OUT(uint) high_keys) {
  if (global_id() >= count) return;
  const Body corner = {low[0], low[1], low[2], 0};
  const ulong key = hilbert_key(((GLOBAL const Body*)bodies)[global_id()], corner,
                                max(max(high[0] - low[0], high[1] - low[1]), high[2] - low[2]));
  low_keys[global_id()] = (uint)key, high_keys[global_id()] = (uint)(key >> 32);
}

KERNEL take_bodies(IN(real) bodies, IN(uint) order, uint count, OUT(real) sorted) {
  if (global_id() < count)
    ((GLOBAL Body*)sorted)[global_id()] = ((GLOBAL const Body*)bodies)[order[global_id()]];
}

KERNEL make_nodes(IN(real) bodies, uint count, uint depth, uint leaves, IN(real) numbers, OUT(real) nodes) {
  const Place place = {depth, (uint)global_id()};
  if (place.index > (count - 1) >> span_bits(place, leaves)) return;
  GLOBAL Node* all = (GLOBAL Node*)nodes;
  all[node_number(place)] =
      made_node(place, leaves, (GLOBAL const Body*)bodies, count, all, ((GLOBAL const Laws*)numbers)->theta);
}

// The sum's `mass` is the potential. A body's own term is 0 in the others by itself.
FUNCTION Body pulled(Body sum, Body own, Body source, real softening_squared, bool is_counted) {
  const real x = source.x - own.x, y = source.y - own.y, z = source.z - own.z;
  const real inverse = rsqrt(x * x + (y * y + (z * z + softening_squared))), depth = source.mass * inverse,
             pull = depth * (inverse * inverse);
  sum.x += pull * x, sum.y += pull * y, sum.z += pull * z;
  if (is_counted) sum.mass += depth;
  return sum;
}

// Both sums are cut into parts of the sources, each with a row of `sums`. That fills the device with few
// bodies, and shortens the walk of a team that lies so far apart that it must open every node.
KERNEL sum_directly(IN(real) given, uint count, uint parts, IN(real) numbers, uint purpose, OUT(real) sums) {
  SHARED Body tile[GROUP];
  GLOBAL const Body* bodies = (GLOBAL const Body*)given;
  const real softening_squared = ((GLOBAL const Laws*)numbers)->softening_squared;
  const uint part = group_id() % parts, i = group_id() / parts * GROUP * TARGETS + local_id(), j = i + GROUP;
  const Body one = bodies[min(i, count - 1)], other = bodies[min(j, count - 1)];
  Body one_sum = {0, 0, 0, 0}, other_sum = one_sum;
  for (uint first = part * GROUP; first < count; first += parts * GROUP) {
    tile[local_id()] = bodies[min(first + local_id(), count - 1)];
    sync_group();
    const uint size = min(count - first, (uint)GROUP), for_potential = purpose == FOR_POTENTIAL ? size : 0;
    for (uint s = 0; s < for_potential; ++s) {
      one_sum.mass = pulled(one_sum, one, tile[s], softening_squared, first + s != i).mass;
      other_sum.mass = pulled(other_sum, other, tile[s], softening_squared, first + s != j).mass;
    }
#pragma unroll 8
    for (uint s = 0; s < size - for_potential; ++s) {
      one_sum = pulled(one_sum, one, tile[s], softening_squared, false);
      other_sum = pulled(other_sum, other, tile[s], softening_squared, false);
    }
    sync_group();
  }
  GLOBAL Body* own = (GLOBAL Body*)sums + (ulong)part * count;
  if (i < count) own[i] = one_sum;
  if (j < count) own[j] = other_sum;
}

// A part is a node at `part_depth`. One above it that counts as a body does so for its first part.
KERNEL walk_tree(IN(real) sorted, uint count, IN(real) tree, uint leaves, uint part_depth, uint parts,
                 IN(real) numbers, OUT(real) sums) {
  GLOBAL const Body* bodies = (GLOBAL const Body*)sorted;
  GLOBAL const Node* nodes = (GLOBAL const Node*)tree;
  const uint i = group_id() / parts * GROUP + local_id();
  if (i >= count) return;
  const real softening_squared = ((GLOBAL const Laws*)numbers)->softening_squared;
  const Place team = {leaves - 1, i >> TEAM_BITS}, part = {part_depth, group_id() % parts};
  const Body own = bodies[i], low = nodes[node_number(team)].low, high = nodes[node_number(team)].high;
  const uint first = first_body(part, leaves),
             end = first + min(count - first, 1u << span_bits(part, leaves));
  Body sum = {0, 0, 0, 0};
  for (Place place = {0, 0}; first_body(place, leaves) < end;) {
    GLOBAL const Node* node = nodes + node_number(place);
    if (gap_between(node, low, high) > node->opening) {
      if (first_body(place, leaves) >= first) sum = pulled(sum, own, node->center, softening_squared, true);
    } else if (place.depth < leaves) {
      place = first_child(place);
      if (place.depth <= part_depth) place.index = first >> span_bits(place, leaves);
      continue;
    } else {
      for (uint s = first_body(place, leaves); s < min((place.index + 1) << LEAF_BITS, count); ++s)
        sum = pulled(sum, own, bodies[s], softening_squared, s != i);
    }
    place = passed(place);
  }
  ((GLOBAL Body*)sums)[(ulong)part.index * count + i] = sum;
}

KERNEL finish_bodies(IN(real) sums, uint count, uint parts, IN(uint) order, IN(real) numbers, uint purpose,
                     uint steps_left, OUT(real) motion, OUT(uint) lost) {
  const ulong i = global_id(), n = count;
  if (i >= n) return;
  const Laws laws = *(GLOBAL const Laws*)numbers;
  Body sum = {0, 0, 0, 0};
  for (uint part = 0; part < parts; ++part) {
    const Body term = ((GLOBAL const Body*)sums)[part * n + i];
    sum.x += term.x, sum.y += term.y, sum.z += term.z, sum.mass += term.mass;
  }
  GLOBAL real* own = motion + order[i];
  if (purpose == FOR_POTENTIAL) {
    own[POTENTIAL * n] = sum.mass;
    return;
  }
  for (uint axis = 0; axis < 3; ++axis, own += n) {
    own[ACCELERATION * n] = laws.pull * (axis == 0 ? sum.x : axis == 1 ? sum.y : sum.z);
    if (purpose == FOR_KICK) own[VELOCITY * n] += laws.dt / 2 * own[ACCELERATION * n];
    if (!isfinite(own[0] + own[VELOCITY * n])) atomic_max(lost, steps_left);
  }
}
#endif
