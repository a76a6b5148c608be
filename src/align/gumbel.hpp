// The Gumbel curve of the shuffles' scores, by censored maximum likelihood (Eddy, 1997): the scores below the
// peak only count, since the curve is wanted for the upper tail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lanewise/align.hpp"

namespace lanewise::align {

/// `counts[i]` scores are `lowest + i * step`.
struct Histogram {
  explicit Histogram(std::span<const std::int32_t> scores);

  double score(std::size_t bin) const { return lowest + static_cast<double>(bin) * step; }

  std::int32_t lowest = 0, step = 0;
  std::vector<std::uint32_t> counts;
  std::size_t total = 0;
};

/// The natural logarithm of the chance of this score or more. `shift` moves the curve's exponent.
double log_tail(const GumbelCurve& curve, double score, double shift = 0);

class GumbelFit {
 public:
  static constexpr std::size_t fewest_fitted = 50;

  /// None for fewer scores than that, or if under three different ones lie at or above the peak.
  /// The curve's `k` is left unset.
  static std::optional<GumbelFit> of(const Histogram& histogram);

  const GumbelCurve& curve() const { return curve_; }
  /// Of the exponent at this score, from the likelihood's curvature.
  double standard_error(double score) const;
  /// Whether, at some score above the peak, the count of shuffles that reach it is far from the curve's.
  bool misses(const Histogram& histogram) const;

 private:
  GumbelCurve curve_;
  std::size_t peak_ = 0;
  double kept_ = 0;
  /// The score that is best known, and the information on lambda in each kept score.
  double center_ = 0, information_ = 0;
};

}  // namespace lanewise::align
