// Axes within a drawing, and the places of values on them.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "figure/drawing.hpp"

namespace lanewise::figure {

constexpr Paint data_paint{0x8FA9C9}, curve_paint{0x1F3F73}, grid_paint{0xE4E6EB};
constexpr std::uint32_t quiet_color = 0x5A6070;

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
  Chart(Drawing& drawing, Box box, Range x, Range y, const std::string& title, const std::string& x_name,
        const NameTick& name_tick)
      : drawing_(drawing), box_(box), x_(x), y_(y) {
    add(Label{title, {box.left, box.top - 30}, Anchor::start, quiet_color});
    for (const double tick : y.ticks()) {
      add(Path{{at(x.low, tick), at(x.high, tick)}, 1, grid_paint});
      add(Label{name_tick(tick), {box.left - 6, at(x.low, tick).y}, Anchor::end, quiet_color, 11});
    }
    const float bottom = box.top + box.height;
    for (const double tick : x.ticks()) {
      const float place = at(tick, y.low).x;
      add(Path{{{place, bottom}, {place, bottom + 4}}, 1, {quiet_color}});
      add(Label{fmt::format("{}", tick), {place, bottom + 14}, Anchor::middle, quiet_color, 11});
    }
    add(Path{{at(x.low, y.low), at(x.high, y.low)}, 1, {quiet_color}});
    add(Label{x_name, {box.left + box.width / 2, bottom + 32}, Anchor::middle, quiet_color});
  }

  Point at(double x, double y) const {
    return {box_.left + static_cast<float>((x - x_.low) / (x_.high - x_.low)) * box_.width,
            box_.top + static_cast<float>((y_.high - y) / (y_.high - y_.low)) * box_.height};
  }
  void add(auto shape) { drawing_.shapes.emplace_back(std::move(shape)); }

  /// As far as it stays within the chart.
  template <class Function>
  void add_curve(const Function& y_of) {
    constexpr int pieces = 200;
    Path path{{}, 1.6F, curve_paint};
    for (int i = 0; i <= pieces; ++i) {
      const double x = std::lerp(x_.low, x_.high, static_cast<double>(i) / pieces), y = y_of(x);
      if (y >= y_.low && y <= y_.high) path.points.push_back(at(x, y));
    }
    add(std::move(path));
  }

 private:
  Drawing& drawing_;
  Box box_;
  Range x_, y_;
};

}  // namespace lanewise::figure
