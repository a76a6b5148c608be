// The descent's grid, convolved once. A look-up then costs 16 nodes, and in a very wide map some near points.
#include "tsne/potential.hpp"

#include <algorithm>

#include "tsne/pairs.hpp"

namespace lanewise {

Potential::Potential(const Matrix<float>& positions, const Executor& executor)
    : reach_(bounds_of(positions)) {
  constexpr float margin = 5;
  // As it is made only once, the grid can be as fine as a much larger map's.
  constexpr std::size_t spare_points = 30'000;
  reach_ = {reach_.left - margin, reach_.bottom - margin, reach_.right + margin, reach_.top + margin};
  plan_ = plan_grid(positions.rows() + spare_points, reach_.span());
  frame_ = frame_around(reach_, plan_);
  floor_ = kernel_floor(plan_) * static_cast<double>(positions.rows());
  grid_ = Matrix<float>(plan_.side, plan_.side);
  Matrix<float> scratch;
  spread_points(positions, frame_, grid_, scratch, executor);
  make_convolution(plan_, executor).apply(grid_, executor);
  if (plan_.cutoff == 0) return;

  cells_across_ = static_cast<std::size_t>(reach_.span() / plan_.cutoff) + 4;
  std::vector<std::uint32_t> cells(positions.rows());
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = cell_of({positions[i][0], positions[i][1]});
  cells_ = Groups(cells, cells_across_ * cells_across_);
  sorted_ = take_rows(positions, cells_.members());
}

Point Potential::within_reach(Point point) const {
  return {std::clamp<double>(point.x, reach_.left, reach_.right),
          std::clamp<double>(point.y, reach_.bottom, reach_.top)};
}

// Empty cells lie all around.
std::size_t Potential::cell_of(Point point) const {
  const auto step = [&](double offset) { return static_cast<std::size_t>(offset / plan_.cutoff) + 1; };
  return step(point.y - reach_.bottom) * cells_across_ + step(point.x - reach_.left);
}

void Potential::add_near_points(Point point, Sloped& sum) const {
  const std::size_t cell = cell_of(point);
  const double limit = plan_.cutoff * plan_.cutoff;
  for (const std::size_t middle : {cell - cells_across_, cell, cell + cells_across_}) {
    for (std::size_t j = cells_.start(middle - 1); j < cells_.start(middle + 2); ++j) {
      const double dx = point.x - sorted_[j][0], dy = point.y - sorted_[j][1], squared = dx * dx + dy * dy;
      if (squared >= limit) continue;
      const double value = near_kernel(squared, plan_.cutoff);
      const double fall = 2 * value * (4 / (limit - squared) + 1 / (1 + squared));
      sum = {sum.value + value, {sum.slope.x - fall * dx, sum.slope.y - fall * dy}};
    }
  }
}

Sloped Potential::at(Point point) const {
  const auto locate = [&](double offset) {
    const double nodes = offset / frame_.spacing - 1;
    const auto first = static_cast<std::size_t>(std::clamp(nodes, 0.0, static_cast<double>(plan_.side - 4)));
    return std::pair(first, nodes - static_cast<double>(first));
  };
  const auto [column, past_x] = locate(point.x - frame_.left);
  const auto [row, past_y] = locate(point.y - frame_.bottom);
  Sloped sum{floor_, {}};
  for (int up = 0; up < 4; ++up) {
    double level = 0, slope = 0;
    for (int across = 0; across < 4; ++across) {
      level += spline_weight(across, past_x) * grid_[row + up][column + across];
      slope += spline_slope(across, past_x) * grid_[row + up][column + across];
    }
    sum.value += spline_weight(up, past_y) * level;
    sum.slope.x += spline_weight(up, past_y) * slope / frame_.spacing;
    sum.slope.y += spline_slope(up, past_y) * level / frame_.spacing;
  }
  if (plan_.cutoff > 0) add_near_points(point, sum);
  return sum;
}

}  // namespace lanewise
