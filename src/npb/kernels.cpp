// EP is bound by its logarithm and root, MG by memory, and FT's passes by their stores. MG's loops are plain,
// and the compiler vectorises them for each target.
#include "npb/kernels.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "npb/kernels.cpp"
#include <hwy/foreach_target.h>
//
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace lanewise::npb::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, 8>;

void add_pairs(std::span<const double> draws, PairTotals& totals) {
  const Doubles d;
  const auto one = hn::Set(d, 1);
  auto sum_x = hn::Zero(d), sum_y = sum_x;
  // Each lane counts apart, and a pair that is not kept goes to ring 10.
  std::uint32_t counts[hn::MaxLanes(d)][11] = {};
  for (std::size_t i = 0; i < draws.size(); i += 2 * Lanes(d)) {
    hn::Vec<Doubles> x, y;
    hn::LoadInterleaved2(d, &draws[i], x, y);
    x = hn::Sub(hn::Add(x, x), one), y = hn::Sub(hn::Add(y, y), one);
    const auto square = hn::MulAdd(x, x, hn::Mul(y, y)), inner = hn::Min(square, one);
    const auto scale = hn::Sqrt(hn::Div(hn::Abs(hn::Mul(hn::Set(d, 2), hn::Log(d, inner))), inner));
    x = hn::Mul(scale, x), y = hn::Mul(scale, y);
    sum_x = hn::Add(sum_x, x), sum_y = hn::Add(sum_y, y);
    HWY_ALIGN double rings[hn::MaxLanes(d)];
    hn::Store(hn::IfThenElse(hn::Le(square, one), hn::Min(hn::Max(hn::Abs(x), hn::Abs(y)), hn::Set(d, 9)),
                             hn::Set(d, 10)),
              d, rings);
    for (std::size_t lane = 0; lane < Lanes(d); ++lane) ++counts[lane][static_cast<int>(rings[lane])];
  }
  totals[0] += hn::GetLane(hn::SumOfLanes(d, sum_x)), totals[1] += hn::GetLane(hn::SumOfLanes(d, sum_y));
  for (const auto& own : counts)
    for (std::size_t ring = 0; ring < 10; ++ring) totals[2 + ring] += own[ring];
}

/// Of the nine rows around row y: what each column adds to its own point, and to the two beside it. Both
/// start at 1.
HWY_INLINE void weigh_columns(const GridPlane& plane, const Stencil w, const double* grid, std::size_t y,
                              double* HWY_RESTRICT own, double* HWY_RESTRICT beside) {
  const std::size_t n = plane.side;
  const double* rows[9];
  for (std::size_t i = 0; i < 9; ++i)
    rows[i] = grid + (((plane.z + i / 3 - 1) & (n - 1)) * n + ((y + i % 3 - 1) & (n - 1))) * n;
#pragma GCC ivdep  // NOLINT(clang-diagnostic-unknown-pragmas)
  for (std::size_t x = 0; x < n; ++x) {
    const double center = rows[4][x], faces = (rows[1][x] + rows[3][x]) + (rows[5][x] + rows[7][x]),
                 edges = (rows[0][x] + rows[2][x]) + (rows[6][x] + rows[8][x]);
    own[x + 1] = w[0] * center + w[1] * faces + w[2] * edges,
            beside[x + 1] = w[1] * center + w[2] * faces + w[3] * edges;
  }
  beside[0] = beside[n], beside[n + 1] = beside[1];
}

void stencil_plane(const GridPlane& plane, const Stencil& weights, const double* from, const double* base,
                   double* to) {
  const std::size_t n = plane.side;
  double *own = plane.room, *beside = own + n + 2;
  for (std::size_t y = 0, at = plane.z * n * n; y < n; ++y, at += n) {
    weigh_columns(plane, weights, from, y, own, beside);
#pragma GCC ivdep  // NOLINT(clang-diagnostic-unknown-pragmas)
    for (std::size_t x = 0; x < n; ++x)
      to[at + x] = (base != nullptr ? base[at + x] : 0) + own[x + 1] + (beside[x] + beside[x + 2]);
  }
}

void restrict_rows(const GridPlane& plane, const double* fine, double* coarse) {
  const std::size_t n = plane.side / 2;
  double *own = plane.room, *beside = own + plane.side + 2;
  for (std::size_t y = 0; y < n; ++y) {
    weigh_columns(plane, {0.5, 0.25, 0.125, 0.0625}, fine, 2 * y + 1, own, beside);
    for (std::size_t x = 0; x < n; ++x)
      coarse[(plane.z / 2 * n + y) * n + x] = own[2 * x + 2] + beside[2 * x + 1] + beside[2 * x + 3];
  }
}

void interpolate_rows(const GridPlane& plane, const double* coarse, bool adds, double* fine) {
  const std::size_t n = plane.side / 2;
  double* HWY_RESTRICT mean = plane.room;
  for (std::size_t y = 0; y < plane.side; ++y) {
    // An odd index lies on one coarse point, and an even one between two.
    const auto row = [&](std::size_t dz, std::size_t dy) {
      return coarse + ((((plane.z - dz) / 2) & (n - 1)) * n + (((y - dy) / 2) & (n - 1))) * n;
    };
    const double *a = row(0, 0), *b = row(0, 1), *c = row(1, 0), *d = row(1, 1);
    for (std::size_t x = 0; x < n; ++x) mean[x + 1] = 0.25 * ((a[x] + b[x]) + (c[x] + d[x]));
    mean[0] = mean[n];
    double* HWY_RESTRICT to = fine + (plane.z * plane.side + y) * plane.side;
    for (std::size_t x = 0; x < n; ++x)
      to[2 * x] = (adds ? to[2 * x] : 0) + 0.5 * (mean[x] + mean[x + 1]),
             to[2 * x + 1] = (adds ? to[2 * x + 1] : 0) + mean[x + 1];
  }
}

template <bool Forward>
HWY_INLINE void radix_two(std::span<Octet> line, const std::complex<double>* turns, std::size_t gap) {
  const Doubles d;
  for (std::size_t pair = 0; pair < line.size() / 2; ++pair) {
    const std::size_t k = pair & (gap - 1);
    Octet &low = line[2 * pair - k], &high = line[2 * pair - k + gap];
    const auto cosine = hn::Set(d, turns[gap + k].real()), sine = hn::Set(d, turns[gap + k].imag());
    for (std::size_t i = 0; i < 8; i += Lanes(d)) {
      const auto a = hn::Load(d, &low.re[i]), b = hn::Load(d, &low.im[i]);
      auto re = hn::Load(d, &high.re[i]), im = hn::Load(d, &high.im[i]);
      if (!Forward)
        re = hn::MulAdd(cosine, re, hn::Mul(sine, im)),
        im = hn::NegMulAdd(sine, hn::Load(d, &high.re[i]), hn::Mul(cosine, im));
      hn::Store(hn::Add(a, re), d, &low.re[i]), hn::Store(hn::Add(b, im), d, &low.im[i]);
      re = hn::Sub(a, re), im = hn::Sub(b, im);
      hn::Store(Forward ? hn::NegMulAdd(sine, im, hn::Mul(cosine, re)) : re, d, &high.re[i]);
      hn::Store(Forward ? hn::MulAdd(sine, re, hn::Mul(cosine, im)) : im, d, &high.im[i]);
    }
  }
}

/// By halves, until they fit the first-level cache.
void transform_line(std::span<Octet> line, const std::complex<double>* turns, bool forward) {
  const std::size_t half = line.size() / 2;
  if (line.size() > 128) {
    if (forward) radix_two<true>(line, turns, half);
    transform_line(line.first(half), turns, forward), transform_line(line.last(half), turns, forward);
    if (!forward) radix_two<false>(line, turns, half);
    return;
  }
  for (std::size_t gap = 1; gap <= half; gap *= 2)
    forward ? radix_two<true>(line, turns, half / gap) : radix_two<false>(line, turns, gap);
}

void transpose_tile(const Octet* HWY_RESTRICT from, Octet* HWY_RESTRICT to) {
  for (std::size_t i = 0; i < 8; ++i)
    for (std::size_t j = 0; j < 8; ++j) to[i].re[j] = from[j].re[i], to[i].im[j] = from[j].im[i];
}

void scale_line(std::span<const Octet> from, const double* factors, const std::array<double, 8>& lane_factors,
                Octet* to) {
  const Doubles d;
  for (std::size_t at = 0; at < from.size(); ++at) {
    for (std::size_t i = 0; i < 8; i += Lanes(d)) {
      const auto factor = hn::Mul(hn::Set(d, factors[at]), hn::LoadU(d, &lane_factors[i]));
      hn::Store(hn::Mul(factor, hn::Load(d, &from[at].re[i])), d, &to[at].re[i]),
          hn::Store(hn::Mul(factor, hn::Load(d, &from[at].im[i])), d, &to[at].im[i]);
    }
  }
}

}  // namespace lanewise::npb::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise::npb {
HWY_EXPORT(add_pairs);
HWY_EXPORT(stencil_plane);
HWY_EXPORT(restrict_rows);
HWY_EXPORT(interpolate_rows);
HWY_EXPORT(transform_line);
HWY_EXPORT(transpose_tile);
HWY_EXPORT(scale_line);

void add_gaussian_pairs(std::span<const double> draws, PairTotals& totals) {
  HWY_DYNAMIC_DISPATCH(add_pairs)(draws, totals);
}
void apply_stencil(const GridPlane& plane, const Stencil& weights, const double* from, const double* base,
                   double* to) {
  HWY_DYNAMIC_DISPATCH(stencil_plane)(plane, weights, from, base, to);
}
void restrict_plane(const GridPlane& plane, const double* fine, double* coarse) {
  HWY_DYNAMIC_DISPATCH(restrict_rows)(plane, fine, coarse);
}
void interpolate_plane(const GridPlane& plane, const double* coarse, bool adds, double* fine) {
  HWY_DYNAMIC_DISPATCH(interpolate_rows)(plane, coarse, adds, fine);
}
void transform_octets(std::span<Octet> line, const std::complex<double>* turns, bool forward) {
  HWY_DYNAMIC_DISPATCH(transform_line)(line, turns, forward);
}
void transpose_octets(const Octet* from, Octet* to) { HWY_DYNAMIC_DISPATCH(transpose_tile)(from, to); }
void scale_octets(std::span<const Octet> from, const double* factors,
                  const std::array<double, 8>& lane_factors, Octet* to) {
  HWY_DYNAMIC_DISPATCH(scale_line)(from, factors, lane_factors, to);
}

}  // namespace lanewise::npb
#endif
