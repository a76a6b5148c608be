// Two charts of a pair's shuffles: their histogram, and their tail on a logarithmic scale, where a poor fit
// shows.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "align/fields.hpp"
#include "align/gumbel.hpp"
#include "cli/align.hpp"
#include "io/cells.hpp"

namespace lanewise::cli {
namespace {

using figure::Anchor;
using figure::Label;
using figure::Point;

constexpr figure::Paint shuffle_paint{0x8FA9C9}, curve_paint{0x1F3F73}, real_paint{0xC8401F},
    grid_paint{0xE4E6EB};
constexpr std::uint32_t quiet_color = 0x5A6070;
constexpr float plot_width = 1000, row_height = 380, chart_width = 400, chart_height = 220;

struct Range {
  double low, high;

  /// About five multiples of 1, 2 or 5 times a power of ten, and at least 1 apart.
  std::vector<double> ticks() const {
    const double rough = std::max(1.0, (high - low) / 7),
                 power = std::pow(10.0, std::floor(std::log10(rough)));
    const double gap = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    std::vector<double> found;
    for (double tick = std::ceil(low / gap) * gap; tick <= high; tick += gap) found.push_back(tick + 0.0);
    return found;
  }
};

class Chart {
 public:
  template <class NameTick>
  Chart(figure::Drawing& drawing, Point corner, Range x, Range y, const std::string& title,
        const NameTick& name_tick)
      : drawing_(drawing), corner_(corner), x_(x), y_(y) {
    add(Label{title, {corner.x, corner.y - 30}, Anchor::start, quiet_color});
    for (const double tick : y.ticks()) {
      add(figure::Path{{at(x.low, tick), at(x.high, tick)}, 1, grid_paint});
      add(Label{name_tick(tick), {corner.x - 6, at(x.low, tick).y}, Anchor::end, quiet_color, 11});
    }
    const float bottom = corner.y + chart_height;
    for (const double tick : x.ticks()) {
      const float place = at(tick, y.low).x;
      add(figure::Path{{{place, bottom}, {place, bottom + 4}}, 1, {quiet_color}});
      add(Label{fmt::format("{}", tick), {place, bottom + 14}, Anchor::middle, quiet_color, 11});
    }
    add(figure::Path{{at(x.low, y.low), at(x.high, y.low)}, 1, {quiet_color}});
    add(Label{"score", {corner.x + chart_width / 2, bottom + 32}, Anchor::middle, quiet_color});
  }

  Point at(double x, double y) const {
    return {corner_.x + static_cast<float>((x - x_.low) / (x_.high - x_.low)) * chart_width,
            corner_.y + static_cast<float>((y_.high - y) / (y_.high - y_.low)) * chart_height};
  }
  void add(auto shape) { drawing_.shapes.emplace_back(std::move(shape)); }

  /// As far as it stays within the chart.
  template <class Function>
  void add_curve(const Function& y_of) {
    constexpr int pieces = 200;
    figure::Path path{{}, 1.6F, curve_paint};
    for (int i = 0; i <= pieces; ++i) {
      const double x = std::lerp(x_.low, x_.high, static_cast<double>(i) / pieces), y = y_of(x);
      if (y >= y_.low && y <= y_.high) path.points.push_back(at(x, y));
    }
    add(std::move(path));
  }

  void mark_real(std::int32_t score) {
    const bool is_beyond = score > x_.high;
    const Point top = at(is_beyond ? x_.high : score, y_.high);
    const float across = (top.x - corner_.x) / chart_width;
    if (!is_beyond) add(figure::Path{{top, at(score, y_.low)}, 1.6F, real_paint});
    add(Label{fmt::format("real score {}{}", score, is_beyond ? " →" : ""),
              {top.x, top.y - 10},
              across > 0.85F   ? Anchor::end
              : across < 0.15F ? Anchor::start
                               : Anchor::middle,
              real_paint.color});
  }

 private:
  figure::Drawing& drawing_;
  Point corner_;
  Range x_, y_;
};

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
  Chart chart(drawing, corner, x, {0, 1.12 * std::ranges::max(bars)},
              fmt::format("Shuffles with each score{}", pair.curve ? ", and the fitted curve" : ""),
              [](double tick) { return fmt::format("{}", tick); });
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    const double left = histogram.score(bar * merged) - half_step;
    const Point top = chart.at(left + 0.06 * width, bars[bar]), bottom = chart.at(left + 0.94 * width, 0);
    if (bars[bar] > 0)
      chart.add(figure::Bar{{top.x, top.y, bottom.x - top.x, bottom.y - top.y}, shuffle_paint});
  }
  if (pair.curve) {
    const auto beyond = [&](double edge) { return std::exp(align::log_tail(*pair.curve, edge + half_step)); };
    chart.add_curve([&](double score) {
      return (beyond(score - width / 2) - beyond(score + width / 2)) * histogram.total;
    });
  }
  chart.mark_real(pair.alignment.score);
}

void plot_tail(figure::Drawing& drawing, Point corner, const align::Histogram& histogram,
               const PairSignificance& pair) {
  const std::int32_t real = pair.alignment.score;
  const Range x = score_range(histogram, real);
  const bool shows_real = real <= x.high;
  const auto total = static_cast<double>(histogram.total);
  const double least = std::min(-std::log10(total), shows_real ? pair.log10_p_low : 0);
  Chart chart(drawing, corner, x, {std::floor(least - 0.3), 0.1}, "Share of shuffles that reach the score",
              [](double tick) { return align::Probability{tick}.text(); });
  double reached = total;
  for (std::size_t bin = 0; bin < histogram.counts.size(); reached -= histogram.counts[bin++]) {
    if (histogram.counts[bin] > 0)
      chart.add(
          figure::Dot{chart.at(histogram.score(bin), std::log10(reached / total)), 2.8F, shuffle_paint});
  }
  if (pair.curve)
    chart.add_curve([&](double score) { return align::log_tail(*pair.curve, score) / std::numbers::ln10; });
  chart.mark_real(real);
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
