// Free flight, with lanes along the particles. One costs 48 bytes of memory, which bind it, and 12
// multiply-adds; a magnetic field adds about 40, and each shape about 6.
#include "sim/particles/swarm.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/particles/flight_kernel.cpp"
#include <hwy/foreach_target.h>
//
#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::sim::HWY_NAMESPACE {
using namespace lanewise::HWY_NAMESPACE;

struct Triples {
  Vector x, y, z;
};

HWY_INLINE Vector all(float value) { return hn::Set(Floats(), value); }
HWY_INLINE Triples all(Triple a) { return {all(a.x), all(a.y), all(a.z)}; }
HWY_INLINE Triples plus(Triples a, Vector k, Triples b) {
  return {hn::MulAdd(k, b.x, a.x), hn::MulAdd(k, b.y, a.y), hn::MulAdd(k, b.z, a.z)};
}
HWY_INLINE Triples sum(Triples a, Triples b) {
  return {hn::Add(a.x, b.x), hn::Add(a.y, b.y), hn::Add(a.z, b.z)};
}
HWY_INLINE Triples scaled(Vector k, Triples a) { return {hn::Mul(k, a.x), hn::Mul(k, a.y), hn::Mul(k, a.z)}; }
HWY_INLINE Vector inner(Triples a, Triples b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, hn::Mul(a.z, b.z)));
}
HWY_INLINE Triples outer(Triples a, Triples b) {
  return {hn::MulSub(a.y, b.z, hn::Mul(a.z, b.y)), hn::MulSub(a.z, b.x, hn::Mul(a.x, b.z)),
          hn::MulSub(a.x, b.y, hn::Mul(a.y, b.x))};
}
HWY_INLINE Triples load(const float* first, std::size_t stride) {
  return {hn::Load(Floats(), first), hn::Load(Floats(), first + stride),
          hn::Load(Floats(), first + 2 * stride)};
}
HWY_INLINE void store(Triples a, float* first, std::size_t stride) {
  hn::Store(a.x, Floats(), first), hn::Store(a.y, Floats(), first + stride),
      hn::Store(a.z, Floats(), first + 2 * stride);
}
HWY_INLINE Triples chosen(hn::Mask<Floats> mask, Triples a, Triples b) {
  return {hn::IfThenElse(mask, a.x, b.x), hn::IfThenElse(mask, a.y, b.y), hn::IfThenElse(mask, a.z, b.z)};
}
HWY_INLINE Triples rotated(const Pose& pose, Triples a) {
  return {inner(all(pose.row_x), a), inner(all(pose.row_y), a), inner(all(pose.row_z), a)};
}

/// Of a path that ends here, and is no longer than `reach`.
HWY_INLINE hn::Mask<Floats> may_meet(const Shape& shape, Triples end, Vector reach) {
  const Triples from = plus(end, all(-1.0F), all(shape.center)), extent = all(shape.extent);
  if (shape.kind == SHAPE_PLANE) return hn::Lt(inner(from, extent), all(0.0F));
  if (shape.kind == SHAPE_HOLLOW) return hn::Gt(inner(from, from), hn::Mul(extent.x, extent.x));
  if (shape.kind == SHAPE_SPHERE)
    return hn::Lt(inner(from, from), hn::Mul(hn::Add(extent.x, reach), hn::Add(extent.x, reach)));
  return hn::Lt(hn::Max(hn::Max(hn::Sub(hn::Abs(from.x), extent.x), hn::Sub(hn::Abs(from.y), extent.y)),
                        hn::Sub(hn::Abs(from.z), extent.z)),
                reach);
}

template <bool IsCharged>
void fly(const Flight flight, const Tick tick, std::vector<std::uint32_t>& unmoved) {
  const Swarm swarm = *flight.swarm;
  const std::size_t stride = flight.stride;
  const Vector one = all(1.0F), dt = all(swarm.dt), push = all(swarm.push), against = all(-swarm.drag);
  for (std::size_t slot = flight.begin; slot < flight.end; slot += lanes) {
    float* const own = flight.motion + slot;
    Triples velocity = load(own + 3 * stride, stride), pull = all(tick.gravity), axis = pull;
    Vector gain = one;
    if constexpr (IsCharged) {
      const Vector ratio = hn::Load(Floats(), flight.ratios + slot);
      pull = plus(pull, ratio, all(tick.electric));
      axis = scaled(hn::Mul(ratio, all(0.5F * swarm.dt)), all(tick.magnetic));
      axis = scaled(hn::Div(one, hn::Add(one, hn::Sqrt(hn::Add(one, inner(axis, axis))))), axis);
      gain = hn::Div(all(2.0F), hn::Add(one, inner(axis, axis)));
      velocity = plus(velocity, gain, outer(sum(velocity, outer(velocity, axis)), axis));
    }
    velocity = plus(velocity, push, plus(pull, against, velocity));
    Triples position = plus(load(own, stride), dt, velocity);
    auto is_held = hn::Not(hn::Lt(inner(position, position), all(FARTHEST)));
    const Vector reach =
        hn::Mul(dt, hn::Add(hn::Add(hn::Abs(velocity.x), hn::Abs(velocity.y)), hn::Abs(velocity.z)));
    for (std::size_t s = 0; s < swarm.shapes; ++s)
      is_held = hn::Or(is_held, may_meet(flight.shapes[swarm.first_shape + s], position, reach));
    velocity = plus(velocity, push, plus(pull, against, velocity));
    if constexpr (IsCharged)
      velocity = plus(velocity, gain, outer(sum(velocity, outer(velocity, axis)), axis));
    std::uint64_t held = mask_bits(Floats(), is_held);
    if (held != 0)
      position = chosen(is_held, load(own, stride), position),
      velocity = chosen(is_held, load(own + 3 * stride, stride), velocity);
    store(position, own, stride), store(velocity, own + 3 * stride, stride);
    if (flight.seen != nullptr) {
      const Pose& view = *flight.view;
      const Triples arm = rotated(view, position);
      store(sum(all(view.origin), arm), flight.seen + slot, stride);
      store(sum(sum(all(view.velocity), rotated(view, velocity)), outer(all(view.spin), arm)),
            flight.seen + slot + 3 * stride, stride);
    }
    for (; held != 0 && slot + std::countr_zero(held) < flight.end; held &= held - 1)
      unmoved.push_back(slot + std::countr_zero(held));
  }
}

void fly_any(const Flight& flight, const Tick& tick, std::vector<std::uint32_t>& unmoved) {
  (flight.ratios != nullptr ? fly<true> : fly<false>)(flight, tick, unmoved);
}

}  // namespace lanewise::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::sim {
HWY_EXPORT(fly_any);

void fly_freely(const Flight& flight, const Tick& tick, std::vector<std::uint32_t>& unmoved) {
  HWY_DYNAMIC_DISPATCH(fly_any)(flight, tick, unmoved);
}

}  // namespace lanewise::sim
#endif
