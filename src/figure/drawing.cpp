#include "figure/drawing.hpp"

#include <fmt/core.h>

#include <array>

#include "figure/font.hpp"
#include "io/cells.hpp"
#include "io/markup.hpp"
#include "io/output.hpp"

namespace lanewise::figure {
namespace {

constexpr float pixels_a_unit = 2;

std::string svg_paint(std::string_view use, Paint paint) {
  return fmt::format(R"({}="#{:06x}" opacity="{:.2g}")", use, paint.color, paint.opacity);
}

std::string svg_of(const Bar& bar) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)", bar.box.left,
                     bar.box.top, bar.box.width, bar.box.height, svg_paint("fill", bar.paint));
}

std::string svg_of(const Dot& dot) {
  return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" {}/>)", dot.middle.x, dot.middle.y, dot.radius,
                     svg_paint("fill", dot.paint));
}

std::string svg_of(const Path& path) {
  std::string points;
  for (const Point point : path.points) points += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  return fmt::format(R"(<polyline points="{}" fill="none" stroke-width="{}" {}/>)", points, path.thickness,
                     svg_paint("stroke", path.paint));
}

std::string svg_of(const Label& label) {
  constexpr std::array anchors{"start", "middle", "end"};
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" font-size="{}" text-anchor="{}" {}>{}</text>)",
                     label.at.x, label.at.y + 0.35F * label.size, label.size,
                     anchors[static_cast<int>(label.anchor)], svg_paint("fill", {label.color}),
                     escape_markup(label.text));
}

Point in_pixels(Point point) { return {pixels_a_unit * point.x, pixels_a_unit * point.y}; }

void draw_shape(Canvas& canvas, const Bar& bar) {
  const Point corner = in_pixels({bar.box.left, bar.box.top}),
              size = in_pixels({bar.box.width, bar.box.height});
  canvas.rounded_box({corner.x, corner.y, size.x, size.y}, 0, bar.paint);
}

void draw_shape(Canvas& canvas, const Dot& dot) {
  canvas.disc(in_pixels(dot.middle), pixels_a_unit * dot.radius, dot.paint);
}

void draw_shape(Canvas& canvas, const Path& path) {
  for (std::size_t i = 1; i < path.points.size(); ++i)
    canvas.line(in_pixels(path.points[i - 1]), in_pixels(path.points[i]), pixels_a_unit * path.thickness,
                path.paint);
}

void draw_shape(Canvas& canvas, const Label& label) {
  const Text text(label.text, pixels_a_unit * label.size, 1e6);
  const Point at = in_pixels(label.at);
  text.draw(canvas, {at.x - text.width() * static_cast<float>(label.anchor) / 2, at.y - text.height() / 2},
            label.color);
}

}  // namespace

std::string Drawing::bytes_for(const std::string& path) const {
  return ending_of(path) == ".png" ? png() : svg();
}

std::string Drawing::svg() const {
  std::string text =
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                  R"(font-family="DejaVu Sans, sans-serif"><rect width="100%" height="100%" fill="white"/>)"
                  "\n",
                  width, height);
  for (const auto& shape : shapes)
    text += std::visit([](const auto& own) { return svg_of(own); }, shape) + '\n';
  return text + "</svg>\n";
}

std::string Drawing::png() const {
  Canvas canvas(static_cast<int>(pixels_a_unit * width));
  for (const auto& shape : shapes) std::visit([&](const auto& own) { draw_shape(canvas, own); }, shape);
  return canvas.png(static_cast<int>(pixels_a_unit * height));
}

}  // namespace lanewise::figure
