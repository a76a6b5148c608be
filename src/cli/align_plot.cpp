// Two charts of a pair's shuffles: their histogram, and their tail on a logarithmic scale, where a poor fit
// shows.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "align/fields.hpp"
#include "align/gumbel.hpp"
#include "cli/align.hpp"
#include "figure/chart.hpp"
#include "io/cells.hpp"

namespace lanewise::cli {
namespace {

using figure::Anchor;
using figure::Chart;
using figure::Label;
using figure::Point;
using figure::Range;

constexpr figure::Paint real_paint{0xC8401F};
constexpr float plot_width = 1000, row_height = 380, chart_width = 400, chart_height = 220;

void mark_real(Chart& chart, Range x, Range y, std::int32_t score) {
  const bool is_beyond = score > x.high;
  const Point top = chart.at(is_beyond ? x.high : score, y.high);
  const float across = (top.x - chart.at(x.low, y.low).x) / chart_width;
  if (!is_beyond) chart.add(figure::Path{{top, chart.at(score, y.low)}, 1.6F, real_paint});
  chart.add(Label{fmt::format("real score {}{}", score, is_beyond ? " →" : ""),
                  {top.x, top.y - 10},
                  across > 0.85F   ? Anchor::end
                  : across < 0.15F ? Anchor::start
                                   : Anchor::middle,
                  real_paint.color});
}

/// The shuffles, and the real score unless it would squeeze them.
Range score_range(const align::Histogram& histogram, std::int32_t real) {
  const double lowest = histogram.lowest, highest = histogram.score(histogram.counts.size() - 1);
  const double spread = std::max(highest - lowest, 8.0 * histogram.step);
  const double low = std::min<double>(lowest, real),
               high = real < highest + 4 * spread ? std::max<double>(highest, real) : highest;
  const double margin = 0.08 * std::max(high - low, spread) + histogram.step;
  return {low - margin, high + margin};
}

void plot_histogram(figure::Drawing& drawing, Point corner, const align::Histogram& histogram,
                    const PairSignificance& pair) {
  const Range x = score_range(histogram, pair.alignment.score);
  const auto merged = static_cast<std::size_t>(std::ceil((x.high - x.low) / histogram.step / 100));
  const double width = static_cast<double>(merged) * histogram.step, half_step = histogram.step / 2.0;
  std::vector<double> bars(ceil_div(histogram.counts.size(), merged));
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) bars[bin / merged] += histogram.counts[bin];
  const Range y{0, 1.12 * std::ranges::max(bars)};
  Chart chart(drawing, {corner.x, corner.y, chart_width, chart_height}, x, y,
              fmt::format("Shuffles with each score{}", pair.curve ? ", and the fitted curve" : ""), "score",
              [](double tick) { return fmt::format("{}", tick); });
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    const double left = histogram.score(bar * merged) - half_step;
    const Point top = chart.at(left + 0.06 * width, bars[bar]), bottom = chart.at(left + 0.94 * width, 0);
    if (bars[bar] > 0)
      chart.add(figure::Bar{{top.x, top.y, bottom.x - top.x, bottom.y - top.y}, figure::data_paint});
  }
  if (pair.curve) {
    const auto beyond = [&](double edge) { return std::exp(align::log_tail(*pair.curve, edge + half_step)); };
    chart.add_curve([&](double score) {
      return (beyond(score - width / 2) - beyond(score + width / 2)) * histogram.total;
    });
  }
  mark_real(chart, x, y, pair.alignment.score);
}

void plot_tail(figure::Drawing& drawing, Point corner, const align::Histogram& histogram,
               const PairSignificance& pair) {
  const std::int32_t real = pair.alignment.score;
  const Range x = score_range(histogram, real);
  const bool shows_real = real <= x.high;
  const auto total = static_cast<double>(histogram.total);
  const double least = std::min(-std::log10(total), shows_real ? pair.log10_p_low : 0);
  const Range y{std::floor(least - 0.3), 0.1};
  Chart chart(drawing, {corner.x, corner.y, chart_width, chart_height}, x, y,
              "Share of shuffles that reach the score", "score",
              [](double tick) { return align::Probability{tick}.text(); });
  double reached = total;
  for (std::size_t bin = 0; bin < histogram.counts.size(); reached -= histogram.counts[bin++]) {
    if (histogram.counts[bin] > 0)
      chart.add(
          figure::Dot{chart.at(histogram.score(bin), std::log10(reached / total)), 2.8F, figure::data_paint});
  }
  if (pair.curve)
    chart.add_curve([&](double score) { return align::log_tail(*pair.curve, score) / std::numbers::ln10; });
  mark_real(chart, x, y, real);
  if (!shows_real) return;
  chart.add(
      figure::Path{{chart.at(real, pair.log10_p_low), chart.at(real, pair.log10_p_high)}, 5, real_paint});
  chart.add(figure::Dot{chart.at(real, pair.log10_p), 4.5F, real_paint});
}

}  // namespace

void plot_pair(figure::Drawing& drawing, const ShownPair& pair) {
  constexpr float margin = 20, left = 70;
  const PairSignificance& found = pair.found;
  const float top = std::exchange(drawing.height, drawing.height + row_height);
  drawing.width = plot_width;
  const std::string title =
      fmt::format("{} against {}", excerpt(pair.query.name), excerpt(pair.subject.name));
  const float size = std::min(15.0F, 1.3F * plot_width / static_cast<float>(title.size()));
  drawing.shapes.emplace_back(Label{title, {margin, top + 22}, Anchor::start, 0x111122, size});
  drawing.shapes.emplace_back(
      Label{fmt::format("{} from {} shuffles{}. {}", describe_p(found), found.shuffles,
                        found.fit == FitQuality::good   ? ""
                        : found.fit == FitQuality::poor ? ", but the curve fits badly"
                                                        : ", with no curve",
                        describe_scoring(pair.result)),
            {margin, top + 44}});
  const align::Histogram histogram(found.shuffled_scores);
  plot_histogram(drawing, {left, top + 108}, histogram, found);
  plot_tail(drawing, {left + plot_width / 2, top + 108}, histogram, found);
}

}  // namespace lanewise::cli
