// Lanes run along the targets, and each source is broadcast. Where the CPU estimates a root to 11 bits, a
// short series takes its cube to full precision. With AVX2 the divider takes every second vector meanwhile.
// In float64 a pair costs 18 additions and multiply-adds by the series, and 10 by the divider; they bind it.
#include "sim/gravity/pull.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/gravity/pull_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lanewise::sim::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, 16>;

constexpr bool has_estimates = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3;

/// weight / square^(Power / 2).
template <int Power, bool Divides, class T>
HWY_INLINE hn::Vec<Tag<T>> over_root(hn::Vec<Tag<T>> weight, hn::Vec<Tag<T>> square) {
  const Tag<T> d;
  if constexpr (Divides || !has_estimates) {
    return hn::Div(weight, Power == 1 ? hn::Sqrt(square) : hn::Mul(square, hn::Sqrt(square)));
  } else {
    hn::Vec<Tag<T>> guess;
    if constexpr (sizeof(T) == 4)
      guess = hn::ApproximateReciprocalSqrt(square);
    else
      guess =
          hn::PromoteTo(d, hn::ApproximateReciprocalSqrt(hn::DemoteTo(hn::Rebind<float, Tag<T>>(), square)));
    const auto inverse = hn::Mul(guess, guess), miss = hn::NegMulAdd(square, inverse, hn::Set(d, 1));
    // The series of (1 - miss)^-p.
    constexpr T p = Power / T{2}, second = p * (p + 1) / 2, third = second * (p + 2) / 3,
                fourth = third * (p + 3) / 4;
    auto series = hn::Set(d, second);
    if constexpr (sizeof(T) == 8)
      series = hn::MulAdd(hn::MulAdd(hn::Set(d, fourth), miss, hn::Set(d, third)), miss, series);
    series = hn::MulAdd(hn::MulAdd(series, miss, hn::Set(d, p)), miss, hn::Set(d, 1));
    return hn::Mul(Power == 1 ? hn::Mul(weight, guess) : hn::Mul(hn::Mul(weight, guess), inverse), series);
  }
}

/// A vector of a team's members, and their sums.
template <bool Potential, bool Divides, class T>
class Targets {
  using D = Tag<T>;
  using V = hn::Vec<D>;

 public:
  HWY_INLINE Targets(const Pull<T>& pull, std::size_t member)
      : member_(member),
        softening_(hn::Set(D(), pull.softening_squared)),
        sum_x_(hn::Zero(D())),
        sum_y_(sum_x_),
        sum_z_(sum_x_) {
    HWY_ALIGN T places[3][hn::MaxLanes(D())];
    for (std::size_t lane = 0; lane < Lanes(D()); ++lane) {
      const Body<T>& body = pull.sources[pull.first + std::min(member + lane, pull.count - 1)];
      places[0][lane] = body.x, places[1][lane] = body.y, places[2][lane] = body.z;
    }
    x_ = hn::Load(D(), places[0]), y_ = hn::Load(D(), places[1]), z_ = hn::Load(D(), places[2]);
  }

  /// `as_member` is the source's place in the team, if it has one.
  HWY_INLINE void add(const Body<T>& source, std::size_t as_member) {
    const D d;
    const V x = hn::Sub(hn::Set(d, source.x), x_), y = hn::Sub(hn::Set(d, source.y), y_),
            z = hn::Sub(hn::Set(d, source.z), z_);
    V weight = over_root < Potential ? 1 : 3, Divides,
      T > (hn::Set(d, source.mass), hn::MulAdd(x, x, hn::MulAdd(y, y, hn::MulAdd(z, z, softening_))));
    if constexpr (Potential) {
      if (const std::size_t lane = as_member - member_; lane < Lanes(d))
        weight = hn::IfThenZeroElse(hn::Eq(hn::Iota(d, 0), hn::Set(d, lane)), weight);
      sum_x_ = hn::Add(sum_x_, weight);
    } else {
      sum_x_ = hn::MulAdd(weight, x, sum_x_), sum_y_ = hn::MulAdd(weight, y, sum_y_),
      sum_z_ = hn::MulAdd(weight, z, sum_z_);
    }
  }

  HWY_INLINE void store(Pull<T>& pull) const {
    hn::Store(sum_x_, D(), &pull.sums[0][member_]), hn::Store(sum_y_, D(), &pull.sums[1][member_]),
        hn::Store(sum_z_, D(), &pull.sums[2][member_]);
  }

 private:
  std::size_t member_;
  V softening_, x_, y_, z_, sum_x_, sum_y_, sum_z_;
};

template <bool Potential, class T>
void add_up_team(Pull<T>& pull) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag<T>());
  for (std::size_t member = 0; member < pull.count; member += 2 * lanes) {
    Targets<Potential, false, T> by_series(pull, member);
    Targets<Potential, HWY_TARGET == HWY_AVX2, T> by_divider(pull, member + lanes);
    std::size_t as_member = 0 - pull.first;
    for (const Body<T>& source : pull.sources)
      by_divider.add(source, as_member), by_series.add(source, as_member++);
    by_series.store(pull), by_divider.store(pull);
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
