#include "align/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "align/gumbel.hpp"
#include "base/indices.hpp"

namespace lanewise::align {
namespace {

/// In standard errors. Looking again after each round of shuffles calls for more than 95%.
constexpr double reported_width = 1.96, deciding_width = 3;

/// Wilson's bound on a share, that many standard errors above it.
double log10_share_bound(double share, double count, double errors) {
  const double pull = errors * errors / count;
  const double bound =
      (share + pull / 2 + errors * std::sqrt((share * (1 - share) + pull / 4) / count)) / (1 + pull);
  return std::min(0.0, std::log10(bound));
}

}  // namespace

bool judge(PairSignificance& pair, std::span<const std::int32_t> shuffled, double area,
           const SignificanceOptions& options) {
  const std::int32_t score = pair.alignment.score;
  const auto count = static_cast<double>(shuffled.size() + 1);
  const auto reached = std::ranges::count_if(shuffled, [&](std::int32_t other) { return other >= score; });
  pair.shuffles = shuffled.size();
  pair.empirical_p = static_cast<double>(reached + 1) / count;

  const Histogram histogram(shuffled);
  const std::optional<GumbelFit> fit = GumbelFit::of(histogram);
  pair.fit = !fit ? FitQuality::none : fit->misses(histogram) ? FitQuality::poor : FitQuality::good;
  pair.curve = fit ? std::optional(fit->curve()) : std::nullopt;
  if (pair.curve) pair.curve->k = std::exp(pair.curve->lambda * pair.curve->mu - std::log(area));
  const auto counted = [&](double errors) { return log10_share_bound(pair.empirical_p, count, errors); };
  const auto log10_p = [&](double errors) {
    if (!fit || (pair.fit == FitQuality::poor && (reached > 0 || errors > 0))) return counted(errors);
    const double by_curve =
        log_tail(fit->curve(), score, errors * fit->standard_error(score)) / std::numbers::ln10;
    if (pair.fit == FitQuality::good) return by_curve;
    // The shuffles' own tail, carried on as a straight line from their lowest score through their highest.
    const double spread = histogram.score(histogram.counts.size() - 1) - histogram.lowest;
    const double by_line = -std::log10(count) * (score - histogram.lowest) / spread;
    return errors < 0 ? std::min(by_curve, by_line) : std::clamp(by_curve, by_line, counted(0));
  };
  pair.log10_p = log10_p(0);
  pair.log10_p_low = log10_p(-reported_width);
  pair.log10_p_high = std::max(pair.log10_p, log10_p(reported_width));
  pair.log10_e = pair.log10_p + std::log10(options.database_size);

  const double line = std::log10(options.alpha / options.database_size);
  // Without a curve, a score that no shuffle has reached may be as rare as any.
  if (!fit && reached == 0) return counted(deciding_width) >= line;
  return log10_p(-deciding_width) <= line && line <= log10_p(deciding_width);
}

void set_q_values(std::span<PairSignificance> pairs) {
  std::vector<std::uint32_t> order = all_indices(pairs.size());
  std::ranges::sort(order, {}, [&](std::uint32_t i) { return pairs[i].log10_p; });
  double least = 0;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    PairSignificance& pair = pairs[order[rank - 1]];
    least = std::min(
        least, pair.log10_p + std::log10(static_cast<double>(order.size()) / static_cast<double>(rank)));
    pair.log10_q = least;
  }
}

}  // namespace lanewise::align
