// One panel of a figure: the map's dots, coloured by group, with the groups' names on it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/executor.hpp"
#include "base/indices.hpp"
#include "figure/canvas.hpp"

namespace lanewise::figure {

constexpr std::uint32_t ink = 0x1A1A1A, faint_ink = 0x5A5A5A, rule_ink = 0xD4D4D4;

struct Look {
  std::uint32_t color = 0;
  /// What to write on the map: the first of these that finds room.
  std::vector<std::string> tags = {};
};

/// The height that suits a frame of this width.
float frame_height(std::span<const float> positions, float width);

/// `positions` is rows x 2, with y upward. Each group has a look, and none is empty.
void draw_scatter(Canvas& canvas, const Box& frame, std::span<const float> positions, const Groups& groups,
                  std::span<const Look> looks, const Executor& executor);

}  // namespace lanewise::figure
