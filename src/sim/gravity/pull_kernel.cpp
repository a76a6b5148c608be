// Lanes run along the targets, and each source is broadcast. Where the CPU estimates a root to 11 bits, a
// short series takes its cube to full precision, so the divider is never used: a pair costs 15 multiply-adds
// in float64, which bind it, and 13 in float32.
#include "sim/gravity/pull.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/gravity/pull_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lanewise::sim::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// weight / square^(Power / 2).
template <int Power, class D, class V>
HWY_INLINE V over_root(D d, V weight, V square) {
  using T = hn::TFromD<D>;
  if constexpr (HWY_TARGET != HWY_AVX2 && HWY_TARGET != HWY_AVX3) {
    return hn::Div(weight, Power == 1 ? hn::Sqrt(square) : hn::Mul(square, hn::Sqrt(square)));
  } else {
    V guess;
    if constexpr (sizeof(T) == 4)
      guess = hn::ApproximateReciprocalSqrt(square);
    else
      guess = hn::PromoteTo(d, hn::ApproximateReciprocalSqrt(hn::DemoteTo(hn::Rebind<float, D>(), square)));
    const V one = hn::Set(d, 1), inverse = hn::Mul(guess, guess), miss = hn::NegMulAdd(square, inverse, one);
    // The series of (1 - miss)^-p.
    constexpr T p = Power / T{2}, second = p * (p + 1) / 2, third = second * (p + 2) / 3,
                fourth = third * (p + 3) / 4;
    V series = hn::Set(d, second);
    if constexpr (sizeof(T) == 8)
      series = hn::MulAdd(hn::MulAdd(hn::Set(d, fourth), miss, hn::Set(d, third)), miss, series);
    series = hn::MulAdd(hn::MulAdd(series, miss, hn::Set(d, p)), miss, one);
    return hn::Mul(Power == 1 ? hn::Mul(weight, guess) : hn::Mul(hn::Mul(weight, guess), inverse), series);
  }
}

template <bool Potential, class T>
void add_up_team(Pull<T>& pull) {
  const hn::CappedTag<T, 16> d;
  constexpr std::size_t lanes = hn::MaxLanes(d), batch = 64;
  for (std::size_t member = 0; member < pull.count; member += lanes) {
    HWY_ALIGN T own[3][lanes], squares[batch][lanes];
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Body<T>& body = pull.sources[pull.first + std::min(member + lane, pull.count - 1)];
      own[0][lane] = body.x, own[1][lane] = body.y, own[2][lane] = body.z;
    }
    const auto x = hn::Load(d, own[0]), y = hn::Load(d, own[1]), z = hn::Load(d, own[2]),
               softening = hn::Set(d, pull.softening_squared);
    auto sum_x = hn::Zero(d), sum_y = sum_x, sum_z = sum_x;
    // Three short loops keep more pairs under way than one whose chain is 60 cycles long.
    for (std::size_t first = 0; first < pull.sources.size(); first += batch) {
      const std::span sources = pull.sources.subspan(first, std::min(batch, pull.sources.size() - first));
      for (std::size_t s = 0; s < sources.size(); ++s) {
        const auto dx = hn::Sub(hn::Set(d, sources[s].x), x), dy = hn::Sub(hn::Set(d, sources[s].y), y),
                   dz = hn::Sub(hn::Set(d, sources[s].z), z);
        hn::Store(hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::MulAdd(dz, dz, softening))), d, squares[s]);
      }
      for (std::size_t s = 0; s < sources.size(); ++s)
        hn::Store(over_root < Potential ? 1 : 3 > (d, hn::Set(d, sources[s].mass), hn::Load(d, squares[s])),
                  d, squares[s]);
      for (std::size_t lane = 0; Potential && lane < lanes; ++lane)
        if (const std::size_t self = pull.first + member + lane - first; self < batch)
          squares[self][lane] = 0;
      for (std::size_t s = 0; s < sources.size(); ++s) {
        const auto weight = hn::Load(d, squares[s]);
        sum_x = Potential ? hn::Add(sum_x, weight)
                          : hn::MulAdd(weight, hn::Sub(hn::Set(d, sources[s].x), x), sum_x);
        if (Potential) continue;
        sum_y = hn::MulAdd(weight, hn::Sub(hn::Set(d, sources[s].y), y), sum_y);
        sum_z = hn::MulAdd(weight, hn::Sub(hn::Set(d, sources[s].z), z), sum_z);
      }
    }
    hn::Store(sum_x, d, &pull.sums[0][member]), hn::Store(sum_y, d, &pull.sums[1][member]),
        hn::Store(sum_z, d, &pull.sums[2][member]);
  }
}

void add_up_floats(Pull<float>& pull) {
  pull.wants_potential ? add_up_team<true>(pull) : add_up_team<false>(pull);
}
void add_up_doubles(Pull<double>& pull) {
  pull.wants_potential ? add_up_team<true>(pull) : add_up_team<false>(pull);
}

}  // namespace lanewise::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::sim {
HWY_EXPORT(add_up_floats);
HWY_EXPORT(add_up_doubles);

void add_up(Pull<float>& pull) { HWY_DYNAMIC_DISPATCH(add_up_floats)(pull); }
void add_up(Pull<double>& pull) { HWY_DYNAMIC_DISPATCH(add_up_doubles)(pull); }

}  // namespace lanewise::sim
#endif
