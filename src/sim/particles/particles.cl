// Particles in uniform fields. A step is half a Boris turn and half a kick, a drift, and those halves again
// in reverse. The CPU shares all but the kernel. An item keeps its particle in registers through all steps of
// a launch, which moves 48 bytes of device memory for it; they bind a launch of a single step.
#define SHAPE_PLANE 0
#define SHAPE_SPHERE 1
#define SHAPE_HOLLOW 2
#define SHAPE_BOX 3
// In one step; further hits are taken as coming to rest.
#define MOST_BOUNCES 64
// Of a particle from the origin, squared.
#define FARTHEST 1e36f

typedef struct {
  float x, y, z;
} Triple;
typedef struct {
  Triple position, velocity;
} Motion;

// `extent` is a plane's normal, a box's half sides, or in x a sphere's radius.
typedef struct {
  uint kind;
  Triple center, extent;
  float restitution;
} Shape;

// A frame as seen from another: the rows of its rotation, its origin's motion, and its angular velocity.
typedef struct {
  Triple row_x, row_y, row_z, origin, velocity, spin;
} Pose;

// The slots of the start, or of one emitter, which reuses them in turn. Half a step adds `push` times the
// acceleration to a velocity, which is exact under drag.
typedef struct {
  uint first, slots, first_shape, shapes, key_low, key_high;
  float dt, drag, push, spacing, radius, spread;
  Motion source;
} Swarm;

// One step of a swarm. Its births take the slots from `first_slot`, and the first is `first_age` old at the
// step's end. The emitter's frame goes `from` one pose `to` another.
typedef struct {
  Triple gravity, electric, magnetic;
  uint first_slot, births, number_low, number_high;
  float first_age;
  Pose from, to;
} Tick;

FUNCTION Triple triple(float x, float y, float z) {
  const Triple made = {x, y, z};
  return made;
}
// a + k b
FUNCTION Triple plus(Triple a, float k, Triple b) {
  return triple(a.x + k * b.x, a.y + k * b.y, a.z + k * b.z);
}
FUNCTION Triple times(float k, Triple a) { return triple(k * a.x, k * a.y, k * a.z); }
FUNCTION float inner(Triple a, Triple b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FUNCTION Triple outer(Triple a, Triple b) {
  return triple(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
FUNCTION Triple unit(Triple a) {
  return inner(a, a) > 0.0f ? times(1.0f / sqrt(inner(a, a)), a) : triple(0.0f, 0.0f, 1.0f);
}

FUNCTION Triple rotated(GLOBAL const Pose* pose, Triple a) {
  return triple(inner(pose->row_x, a), inner(pose->row_y, a), inner(pose->row_z, a));
}

FUNCTION Motion seen_from(GLOBAL const Pose* pose, Motion own) {
  const Triple arm = rotated(pose, own.position);
  const Motion seen = {
      plus(pose->origin, 1.0f, arm),
      plus(plus(pose->velocity, 1.0f, rotated(pose, own.velocity)), 1.0f, outer(pose->spin, arm))};
  return seen;
}

// A surface's normal on the side of the particles, and how far along a path or how deep inside it is met.
typedef struct {
  float amount;
  Triple normal;
} Contact;

// Of two faces of a box, the one with the greater amount.
FUNCTION Contact greater(Contact best, float amount, float side, Triple axis) {
  if (amount > best.amount) best.amount = amount, best.normal = times(side < 0.0f ? -1.0f : 1.0f, axis);
  return best;
}

// The share of a path at which it passes the near face of a slab (side -1) or the far one (side 1).
FUNCTION float passing(float from, float path, float half_side, float side) {
  if (path == 0.0f) return fabs(from) < half_side ? side * FARTHEST : -side * FARTHEST;
  return (side * (path > 0.0f ? half_side : -half_side) - from) / path;
}

// The amount is above 1 if the path does not meet the shape.
FUNCTION Contact meeting(GLOBAL const Shape* shape, Triple start, Triple path) {
  const Triple from = plus(start, -1.0f, shape->center), extent = shape->extent;
  Contact met = {2.0f, extent};
  if (shape->kind == SHAPE_PLANE) {
    if (inner(path, extent) < 0.0f) met.amount = max(inner(from, extent), 0.0f) / -inner(path, extent);
  } else if (shape->kind == SHAPE_BOX) {
    met.amount = -FARTHEST;
    met = greater(met, passing(from.x, path.x, extent.x, -1.0f), -path.x, triple(1.0f, 0.0f, 0.0f));
    met = greater(met, passing(from.y, path.y, extent.y, -1.0f), -path.y, triple(0.0f, 1.0f, 0.0f));
    met = greater(met, passing(from.z, path.z, extent.z, -1.0f), -path.z, triple(0.0f, 0.0f, 1.0f));
    const float leaves =
        min(min(passing(from.x, path.x, extent.x, 1.0f), passing(from.y, path.y, extent.y, 1.0f)),
            passing(from.z, path.z, extent.z, 1.0f));
    met.amount = met.amount > -0.001f && max(met.amount, 0.0f) < leaves ? max(met.amount, 0.0f) : 2.0f;
  } else {
    const float reach = sqrt(inner(path, path)), along = inner(from, unit(path));
    const Triple nearest = plus(from, -along, unit(path));
    const float gap = extent.x * extent.x - inner(nearest, nearest),
                side = shape->kind == SHAPE_HOLLOW ? 1.0f : -1.0f;
    if (reach > 0.0f && gap > 0.0f && (side > 0.0f || along < 0.0f))
      met.amount = max((side * sqrt(gap) - along) / reach, 0.0f);
    met.normal = times(-side, unit(plus(from, min(met.amount, 1.0f), path)));
  }
  return met;
}

// The amount is the distance from the surface, and negative within the shape.
FUNCTION Contact clearance(GLOBAL const Shape* shape, Triple position) {
  const Triple from = plus(position, -1.0f, shape->center), extent = shape->extent;
  Contact near = {inner(from, extent), extent};
  if (shape->kind == SHAPE_BOX) {
    near.amount = -FARTHEST;
    near = greater(near, fabs(from.x) - extent.x, from.x, triple(1.0f, 0.0f, 0.0f));
    near = greater(near, fabs(from.y) - extent.y, from.y, triple(0.0f, 1.0f, 0.0f));
    near = greater(near, fabs(from.z) - extent.z, from.z, triple(0.0f, 0.0f, 1.0f));
  } else if (shape->kind != SHAPE_PLANE) {
    const float side = shape->kind == SHAPE_HOLLOW ? -1.0f : 1.0f;
    near.amount = side * (sqrt(inner(from, from)) - extent.x);
    near.normal = times(side, unit(from));
  }
  return near;
}

FUNCTION Triple along_line(Triple a, Triple direction) { return times(inner(a, direction), direction); }

// Whether a particle starts a step on a sphere, and moves along it.
FUNCTION bool grazes(GLOBAL const Shape* shape, Motion start, Triple pull, float dt) {
  if (shape->kind != SHAPE_SPHERE && shape->kind != SHAPE_HOLLOW) return false;
  const Contact near = clearance(shape, start.position);
  const float fall = dt * sqrt(inner(pull, pull));
  return fabs(near.amount) <= 1e-5f * shape->extent.x + dt * fall &&
         fabs(inner(start.velocity, near.normal)) <=
             fall + 0.001f * sqrt(inner(start.velocity, start.velocity));
}

// Follows a parabola for `dt`, and bounces at the moment of each hit, which keeps the step of second order. A
// particle that would fall back within the step rests on the surface, or in the crease between two.
FUNCTION Motion among_shapes(Motion start, Triple pull, float dt, GLOBAL const Shape* shapes, uint count) {
  Motion own = start;
  Triple acceleration = pull, last_normal = pull;
  float left = dt;
  bool rests = false, slides = false, is_struck = false;
  for (uint hits = 0, last = count, other = count;; ++hits) {
    const Triple path = times(left, plus(own.velocity, 0.5f * left, acceleration));
    Contact first = {1.0f, path};
    uint which = count;
    for (uint s = 0; s < count; ++s) {
      const Contact met = meeting(shapes + s, own.position, path);
      if (s != last && s != other && met.amount < first.amount) first = met, which = s;
    }
    if (which == count) break;
    own.position = plus(own.position, first.amount, path);
    own.velocity = plus(own.velocity, first.amount * left, acceleration);
    left -= first.amount * left;
    const float approach = min(inner(own.velocity, first.normal), 0.0f),
                pressure = min(inner(pull, first.normal), 0.0f);
    if (grazes(shapes + which, start, pull, dt))
      slides = true;
    else if (-approach > -dt * pressure)
      is_struck = true;
    const bool did_rest = rests;
    rests = hits >= MOST_BOUNCES || shapes[which].restitution * approach >= 0.5f * left * pressure;
    own.velocity =
        plus(own.velocity, -(rests ? 1.0f : 1.0f + shapes[which].restitution) * approach, first.normal);
    acceleration = rests ? plus(pull, -pressure, first.normal) : pull;
    const bool is_wedged =
        rests && did_rest && inner(plus(own.velocity, 0.5f * left, acceleration), last_normal) < 0.0f;
    if (hits > MOST_BOUNCES + 3 || (is_wedged && other != count)) {
      own.velocity = acceleration = triple(0.0f, 0.0f, 0.0f);
      break;
    }
    other = is_wedged ? last : count, last = which;
    if (is_wedged) {
      const Triple crease = unit(outer(first.normal, last_normal));
      own.velocity = along_line(own.velocity, crease), acceleration = along_line(pull, crease);
    }
    last_normal = first.normal;
  }
  own.position = plus(own.position, left, plus(own.velocity, 0.5f * left, acceleration));
  own.velocity = plus(own.velocity, left, acceleration);
  // Rounding, curved walls and starts within a shape are left.
  for (uint s = 0; s < count; ++s) {
    const Contact near = clearance(shapes + s, own.position);
    if (near.amount >= 0.0f) continue;
    const float approach = min(inner(own.velocity, near.normal), 0.0f);
    const bool is_sliding = grazes(shapes + s, start, pull, dt),
               is_slow = -approach <= dt * fabs(inner(pull, near.normal));
    slides |= is_sliding, is_struck |= !is_sliding && !is_slow;
    own.position = plus(own.position, -near.amount, near.normal);
    own.velocity = plus(
        own.velocity, -(is_sliding || is_slow ? 1.0f : 1.0f + shapes[s].restitution) * approach, near.normal);
  }
  // A smooth wall does no work, but putting a particle back onto a curved one would.
  const float square = inner(own.velocity, own.velocity);
  const float due =
      inner(start.velocity, start.velocity) + 2.0f * inner(pull, plus(own.position, -1.0f, start.position));
  if (slides && !is_struck && square > 0.0f)
    own.velocity = times(min(sqrt(max(due, 0.0f) / square), 2.0f), own.velocity);
  return own;
}

// Most steps stay well clear of every shape, which is cheaper to see than where they would meet one.
FUNCTION bool stays_clear(Triple start, Triple path, GLOBAL const Shape* shapes, uint count) {
  const float margin = 2.0f * (fabs(path.x) + fabs(path.y) + fabs(path.z)) +
                       1e-5f * (fabs(start.x) + fabs(start.y) + fabs(start.z));
  for (uint s = 0; s < count; ++s) {
    if (!(clearance(shapes + s, start).amount > margin)) return false;
  }
  return true;
}

// By twice the arctangent of the axis's length.
FUNCTION Triple boris_turn(Triple velocity, Triple axis) {
  if (inner(axis, axis) == 0.0f) return velocity;
  return plus(velocity, 2.0f / (1.0f + inner(axis, axis)),
              outer(plus(velocity, 1.0f, outer(velocity, axis)), axis));
}

FUNCTION Triple in_unit_ball(ulong bits) {
  const float grain = 1.0f / 2097152.0f, z = 2.0f * grain * ((float)(uint)(bits & 0x1FFFFF) + 0.5f) - 1.0f;
  const float angle = 2.0f * grain * (float)(uint)(bits >> 21 & 0x1FFFFF), ring = sqrt(1.0f - z * z);
  return times(cbrt(grain * ((float)(uint)(bits >> 43) + 0.5f)),
               triple(ring * cospi(angle), ring * sinpi(angle), z));
}

FUNCTION Motion newborn(GLOBAL const Swarm* swarm, GLOBAL const Tick* tick, uint birth, float age) {
  const ulong key = (ulong)swarm->key_high << 32 | swarm->key_low,
              number = ((ulong)tick->number_high << 32 | tick->number_low) + birth;
  const Motion own = {
      plus(swarm->source.position, swarm->radius, in_unit_ball(draw_bits(key, 2 * number))),
      plus(swarm->source.velocity, swarm->spread, in_unit_ball(draw_bits(key, 2 * number + 1)))};
  const Motion early = seen_from(&tick->from, own), late = seen_from(&tick->to, own);
  const Motion between = {plus(late.position, age / swarm->dt, plus(early.position, -1.0f, late.position)),
                          plus(late.velocity, age / swarm->dt, plus(early.velocity, -1.0f, late.velocity))};
  return between;
}

// `ratio` is the particle's charge over its mass.
FUNCTION Motion step_slot(Motion own, uint slot, float ratio, GLOBAL const Swarm* swarm,
                          GLOBAL const Tick* tick, GLOBAL const Shape* shapes) {
  const uint birth = slot - tick->first_slot + (slot < tick->first_slot ? swarm->slots : 0);
  float dt = swarm->dt, push = swarm->push;
  if (birth < tick->births) {
    dt = max(tick->first_age - (float)birth * swarm->spacing, 0.0f);
    push = swarm->drag > 0.0f ? -expm1(-0.5f * dt * swarm->drag) / swarm->drag : 0.5f * dt;
    own = newborn(swarm, tick, birth, dt);
  }
  const Triple pull = plus(tick->gravity, ratio, tick->electric),
               whole_turn = times(0.5f * dt * ratio, tick->magnetic);
  const float turn = inner(whole_turn, whole_turn);
  const Triple half_turn = turn == 0.0f ? whole_turn : times(1.0f / (1.0f + sqrt(1.0f + turn)), whole_turn);
  own.velocity = boris_turn(own.velocity, half_turn);
  const Triple kick = times(push, plus(pull, -swarm->drag, own.velocity));
  if (swarm->shapes > 0 && dt > 0.0f &&
      !stays_clear(own.position, times(dt, plus(own.velocity, 1.0f, kick)), shapes + swarm->first_shape,
                   swarm->shapes)) {
    own = among_shapes(own, times(2.0f / dt, kick), dt, shapes + swarm->first_shape, swarm->shapes);
    own.velocity = plus(own.velocity, -1.0f, kick);
  } else {
    own.velocity = plus(own.velocity, 1.0f, kick);
    own.position = plus(own.position, dt, own.velocity);
  }
  own.velocity = boris_turn(plus(own.velocity, push, plus(pull, -swarm->drag, own.velocity)), half_turn);
  return own;
}

FUNCTION bool is_lost(Motion own) { return !(inner(own.position, own.position) < FARTHEST); }

FUNCTION Motion load_motion(GLOBAL const float* first, ulong stride) {
  const Motion own = {triple(first[0], first[stride], first[2 * stride]),
                      triple(first[3 * stride], first[4 * stride], first[5 * stride])};
  return own;
}

FUNCTION void store_motion(Motion own, GLOBAL float* first, ulong stride) {
  first[0] = own.position.x, first[stride] = own.position.y, first[2 * stride] = own.position.z;
  first[3 * stride] = own.velocity.x, first[4 * stride] = own.velocity.y, first[5 * stride] = own.velocity.z;
}

#ifdef KERNEL
#undef RESIDENT_GROUPS
#define RESIDENT_GROUPS 2

// `plan` has a Swarm, the Pose of its frame from the camera's, and a Tick for each step. What the camera sees
// goes to `seen`. `lost` gets the most steps that were left when a particle was lost.
KERNEL step_swarm(IN(uint) plan, uint steps, IN(uint) shapes, uint is_charged, IN(float) ratios,
                  OUT(float) motion, ulong stride, uint is_seen, OUT(float) seen, OUT(uint) lost) {
  GLOBAL const Swarm* swarm = (GLOBAL const Swarm*)plan;
  GLOBAL const Pose* view = (GLOBAL const Pose*)(swarm + 1);
  GLOBAL const Tick* ticks = (GLOBAL const Tick*)(view + 1);
  if (global_id() >= swarm->slots) return;
  const ulong at = swarm->first + global_id();
  const float ratio = is_charged ? ratios[at] : 0.0f;
  Motion own = load_motion(motion + at, stride);
  uint left = 0;
  for (uint step = 0; step < steps; ++step) {
    own = step_slot(own, (uint)global_id(), ratio, swarm, ticks + step, (GLOBAL const Shape*)shapes);
    if (is_lost(own)) left = max(left, steps - step);
  }
  if (left > 0) atomic_max(lost, left);
  store_motion(own, motion + at, stride);
  if (is_seen) store_motion(seen_from(view, own), seen + at, stride);
}
#endif
