#include "align/gumbel.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lanewise::align {
namespace {

/// Sums of exp(-lambda x), and the mean and variance of x under those weights. x counts steps above the peak,
/// and the censored scores stand half a step below it.
struct Tilted {
  Tilted(std::span<const std::uint32_t> kept, double censored, double lambda) {
    const double ratio = std::exp(-lambda);
    sum = censored / std::sqrt(ratio);
    double first = -sum / 2, second = sum / 4, x = 0, weight = 1;
    for (const std::uint32_t count : kept) {
      sum += count * weight;
      first += count * weight * x;
      second += count * weight * x * x;
      weight *= ratio;
      ++x;
    }
    mean = first / sum;
    variance = second / sum - mean * mean;
  }

  double sum, mean, variance;
};

}  // namespace

Histogram::Histogram(std::span<const std::int32_t> scores) : total(scores.size()) {
  const auto [least, most] = std::ranges::minmax(scores);
  lowest = least;
  for (std::size_t i = 0; i < total && step != 1; ++i) step = std::gcd(step, scores[i] - lowest);
  step = std::max(step, 1);
  counts.resize((most - least) / step + 1);
  for (const std::int32_t score : scores) ++counts[step == 1 ? score - lowest : (score - lowest) / step];
}

double log_tail(const GumbelCurve& curve, double score, double shift) {
  const double exponent = shift - curve.lambda * (score - curve.step / 2.0 - curve.mu);
  // Far out, P is the exponential itself to all digits, and that may underflow.
  return exponent < -40 ? exponent : std::log(-std::expm1(-std::exp(exponent)));
}

std::optional<GumbelFit> GumbelFit::of(const Histogram& histogram) {
  if (histogram.total < fewest_fitted) return std::nullopt;
  const auto peak = std::ranges::max_element(histogram.counts);
  const std::span<const std::uint32_t> kept(peak, histogram.counts.end());
  if (std::ranges::count_if(kept, [](std::uint32_t count) { return count > 0; }) < 3) return std::nullopt;
  GumbelFit fit;
  fit.peak_ = peak - histogram.counts.begin();
  double mean = 0;
  for (std::size_t x = 0; x < kept.size(); ++x) {
    fit.kept_ += kept[x];
    mean += static_cast<double>(x) * kept[x];
  }
  mean /= fit.kept_;
  const double censored = static_cast<double>(histogram.total) - fit.kept_;

  // The likelihood's slope falls with lambda, so Newton's steps need only stay within a bracket.
  double lambda = 1 / (mean + 0.5), low = 0, high = INFINITY;
  Tilted tilted(kept, censored, lambda);
  for (int round = 0; round < 100; ++round) {
    const double slope = 1 / lambda - mean + tilted.mean;
    const double move = slope / (1 / (lambda * lambda) + tilted.variance);
    if (std::abs(move) < 1e-12 * lambda) break;
    (slope > 0 ? low : high) = lambda;
    lambda = lambda + move > low && lambda + move < high ? lambda + move : (low + high) / 2;
    tilted = Tilted(kept, censored, lambda);
  }
  const double step = histogram.step, peak_score = histogram.score(fit.peak_);
  fit.curve_ = {lambda / step, peak_score - step * std::log(tilted.sum / fit.kept_) / lambda, 0,
                histogram.step};
  fit.center_ = peak_score + step * tilted.mean;
  fit.information_ = step * step * (1 / (lambda * lambda) + tilted.variance);
  return fit;
}

double GumbelFit::standard_error(double score) const {
  const double distance = score - curve_.step / 2.0 - center_;
  return std::sqrt((1 + distance * distance / information_) / kept_);
}

bool GumbelFit::misses(const Histogram& histogram) const {
  // A deviance that chance passes once in a thousand times, and a factor that would matter to a user.
  constexpr double rare_deviance = 10.8, telling_ratio = 1.5;
  double reached = 0;
  for (std::size_t bin = histogram.counts.size(); bin > peak_; reached += histogram.counts[--bin]) {
    const double log_expected =
        std::log(static_cast<double>(histogram.total)) + log_tail(curve_, histogram.score(bin));
    const double log_ratio = std::log(reached) - log_expected;
    const double deviance = 2 * ((reached > 0 ? reached * log_ratio : 0) - reached + std::exp(log_expected));
    if (deviance > rare_deviance && std::abs(log_ratio) > std::log(telling_ratio)) return true;
  }
  return false;
}

}  // namespace lanewise::align
