#include "map/figure/scatter.hpp"

#include <cmath>

#include "figure/font.hpp"
#include "map/figure/tags.hpp"
#include "map/landmarks.hpp"
#include "map/palette.hpp"

namespace lanewise::figure {
namespace {

Box extent_of(std::span<const float> positions) {
  Point low{INFINITY, INFINITY}, high{-INFINITY, -INFINITY};
  for (std::size_t i = 0; i < positions.size(); i += 2) {
    low = {std::min(low.x, positions[i]), std::min(low.y, positions[i + 1])};
    high = {std::max(high.x, positions[i]), std::max(high.y, positions[i + 1])};
  }
  return Box{low.x, low.y, high.x - low.x, high.y - low.y}.grown(1e-10F);
}

/// In the middle, at one scale for both axes.
std::vector<Point> fit_into(const Box& room, std::span<const float> positions) {
  const Box extent = extent_of(positions);
  const float scale = std::min(room.width / extent.width, room.height / extent.height);
  std::vector<Point> dots(positions.size() / 2);
  for (std::size_t row = 0; row < dots.size(); ++row) {
    dots[row] = {room.middle().x + (positions[2 * row] - extent.middle().x) * scale,
                 room.middle().y - (positions[2 * row + 1] - extent.middle().y) * scale};
  }
  return dots;
}

void draw_dots(Canvas& canvas, std::span<const Point> dots, const Groups& groups, std::span<const Look> looks,
               float side, const Executor& executor) {
  const float radius = std::clamp(side / 36 * std::pow(static_cast<float>(dots.size()), -0.27F), 0.7F, 12.0F);
  const std::vector<std::uint32_t> group_of = groups.keys();
  // Shuffled, so that no group of a sorted table buries another. Only the grey ones go below.
  std::vector<std::uint32_t> order = all_indices(dots.size());
  const Random random(0);
  for (std::size_t i = 1; i < order.size(); ++i) std::swap(order[i], order[random.below(i + 1, i)]);
  std::stable_partition(order.begin(), order.end(), [&](std::uint32_t row) {
    return looks[group_of[row]].color == light_palette.neutral;
  });
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i % 65536 == 0) executor.check_cancelled();
    canvas.disc(dots[order[i]], radius, {looks[group_of[order[i]]].color, 0.85F});
  }
}

struct Tag {
  Text text;
  Box box;
  Point anchor;
  std::uint32_t color;
};

constexpr Point tag_padding{14, 5};

std::vector<Tag> place_tags(const Box& frame, std::span<const Point> dots,
                            std::span<const std::uint32_t> landmarks, const Groups& groups,
                            std::span<const Look> looks) {
  const float size = looks.size() <= 6 ? 34 : 28;
  TagPlacer placer(frame.grown(-8), dots);
  std::vector<Tag> tags;
  for (std::size_t group = 0; group < looks.size(); ++group) {
    for (const std::string& words : looks[group].tags) {
      const Text text(words, size, 14 * size, 2);
      const Point anchor = dots[landmarks[group]];
      const auto box = placer.place(anchor, text.width() + 2 * tag_padding.x,
                                    text.height() + 2 * tag_padding.y, groups[group].size());
      if (!box) continue;
      tags.push_back({text, *box, anchor, looks[group].color});
      break;
    }
  }
  return tags;
}

}  // namespace

float frame_height(std::span<const float> positions, float width) {
  const Box extent = extent_of(positions);
  return std::round(width * std::clamp(extent.height / extent.width + 0.1F, 0.6F, 1.0F));
}

void draw_scatter(Canvas& canvas, const Box& frame, std::span<const float> positions, const Groups& groups,
                  std::span<const Look> looks, const Executor& executor) {
  canvas.outline(frame, 10, 2, {rule_ink});
  const std::vector<Point> dots = fit_into(frame.grown(-frame.width / 25), positions);
  draw_dots(canvas, dots, groups, looks, frame.width, executor);
  const auto landmarks = find_landmarks(positions, groups, Random(0), executor);
  const std::vector<Tag> tags = place_tags(frame, dots, landmarks, groups, looks);
  for (const Tag& tag : tags) {
    const Point edge{std::clamp(tag.anchor.x, tag.box.left + 10, tag.box.right() - 10),
                     std::clamp(tag.anchor.y, tag.box.top, tag.box.bottom())};
    if (!tag.box.meets(Box{tag.anchor.x, tag.anchor.y}.grown(8)))
      canvas.line(edge, tag.anchor, 2, {faint_ink});
  }
  for (const Tag& tag : tags) {
    canvas.rounded_box(tag.box, 12, {0xFFFFFF, 0.9F});
    canvas.outline(tag.box, 12, 3.5, {tag.color});
    tag.text.draw(canvas, {tag.box.left + tag_padding.x, tag.box.top + tag_padding.y}, ink);
  }
}

}  // namespace lanewise::figure
