// The CPU's vector loops of EP, MG and FT.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <span>

namespace lanewise::npb {

/// The sums of X and Y, and the pairs in each of ten square rings.
using PairTotals = std::array<double, 12>;

/// The draws are a multiple of 16.
void add_gaussian_pairs(std::span<const double> draws, PairTotals& totals);

/// Of the centre, a face, an edge and a corner.
using Stencil = std::array<double, 4>;

/// One plane of a periodic cube of `side`. `room` has 2 x (side + 2) values.
struct GridPlane {
  std::size_t side, z;
  double* room;
};

/// to = base + the stencil on `from`. `base` may be null, or `to`.
void apply_stencil(const GridPlane& plane, const Stencil& weights, const double* from, const double* base,
                   double* to);
/// The plane is one of the fine grid, and odd.
void restrict_plane(const GridPlane& plane, const double* fine, double* coarse);
void interpolate_plane(const GridPlane& plane, const double* coarse, bool adds, double* fine);

/// Eight complex numbers, each of another sequence.
struct alignas(64) Octet {
  std::array<double, 8> re, im;
};

/// Forward it leaves the frequencies in bit-reversed order, and back it takes them so. Entry n + k of `turns`
/// is exp(-pi i k / n), for each power of two n.
void transform_octets(std::span<Octet> line, const std::complex<double>* turns, bool forward);
void transpose_octets(const Octet* from, Octet* to);
/// to[i] = from[i] times its own factor and each lane's.
void scale_octets(std::span<const Octet> from, const double* factors,
                  const std::array<double, 8>& lane_factors, Octet* to);

}  // namespace lanewise::npb
