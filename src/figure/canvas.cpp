#include "figure/canvas.hpp"

#include <algorithm>
#include <cmath>

#include "figure/png.hpp"

namespace lanewise::figure {
namespace {

float length_of(float x, float y) { return std::sqrt(x * x + y * y); }

float outside_rounded(const Box& box, float radius, Point point) {
  const float x = std::abs(point.x - box.middle().x) - box.width / 2 + radius;
  const float y = std::abs(point.y - box.middle().y) - box.height / 2 + radius;
  return length_of(std::max(x, 0.0F), std::max(y, 0.0F)) + std::min(std::max(x, y), 0.0F) - radius;
}

}  // namespace

void Canvas::reach(int height) {
  const std::size_t bytes = std::size_t{3} * width_ * height;
  if (bytes > pixels_.size()) pixels_.resize(bytes, 255);
}

void Canvas::blend(int x, int y, Paint paint, float coverage) {
  if (x < 0 || x >= width_ || y < 0 || coverage <= 0) return;
  reach(y + 1);
  std::uint8_t* pixel = &pixels_[3 * (static_cast<std::size_t>(y) * width_ + x)];
  const auto share = static_cast<std::uint32_t>(256 * paint.opacity * std::min(coverage, 1.0F));
  for (int channel = 0; channel < 3; ++channel) {
    const std::uint32_t wanted = paint.color >> (16 - 8 * channel) & 255;
    pixel[channel] = (wanted * share + pixel[channel] * (256 - share) + 128) >> 8;
  }
}

void Canvas::fill(const Box& bounds, Paint paint, const auto& outside) {
  const Box all = bounds.grown(0.5);
  for (auto y = static_cast<int>(all.top); y <= static_cast<int>(all.bottom()); ++y) {
    for (auto x = static_cast<int>(all.left); x <= static_cast<int>(all.right()); ++x)
      blend(x, y, paint, 0.5F - outside(Point{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F}));
  }
}

void Canvas::disc(Point middle, float radius, Paint paint) {
  fill(Box{middle.x, middle.y}.grown(radius), paint,
       [&](Point point) { return length_of(point.x - middle.x, point.y - middle.y) - radius; });
}

void Canvas::rounded_box(const Box& box, float radius, Paint paint) {
  fill(box, paint, [&](Point point) { return outside_rounded(box, radius, point); });
}

void Canvas::outline(const Box& box, float radius, float thickness, Paint paint) {
  fill(box.grown(thickness), paint,
       [&](Point point) { return std::abs(outside_rounded(box, radius, point)) - thickness / 2; });
}

void Canvas::line(Point from, Point to, float thickness, Paint paint) {
  const float dx = to.x - from.x, dy = to.y - from.y, squared = std::max(dx * dx + dy * dy, 1e-6F);
  const Box bounds{std::min(from.x, to.x), std::min(from.y, to.y), std::abs(dx), std::abs(dy)};
  fill(bounds.grown(thickness), paint, [&](Point point) {
    const float x = point.x - from.x, y = point.y - from.y;
    const float along = std::clamp((x * dx + y * dy) / squared, 0.0F, 1.0F);
    return length_of(x - along * dx, y - along * dy) - thickness / 2;
  });
}

std::string Canvas::png(int height) {
  reach(height);
  return encode_png(pixels_.data(), width_, height);
}

}  // namespace lanewise::figure
