#include "blocks/cells.hpp"

#include <cmath>

#include "blocks/centers.hpp"
#include "blocks/neighbor_scan.hpp"
#include "blocks/probing.hpp"

namespace lanewise {
namespace {

Cells lay_out_cells(const Matrix<float>& points, Matrix<float> centers,
                    std::span<const std::uint32_t> cell_of, const Executor& executor) {
  Cells cells;
  cells.centers = Panels(centers);
  cells.groups = Groups(cell_of, centers.rows());
  cells.center_rows = std::move(centers);
  std::vector<std::uint32_t> rows;
  for (std::size_t cell = 0; cell < cells.groups.size(); ++cell) {
    cells.starts.push_back(rows.size());
    cells.sizes.push_back(cells.groups[cell].size());
    rows.insert(rows.end(), cells.groups[cell].begin(), cells.groups[cell].end());
    rows.resize(round_up(rows.size(), Panels::width), Panels::empty);
  }
  cells.starts.push_back(rows.size());
  cells.members = Panels(points, rows, executor);
  return cells;
}

/// Gives each row the nearest of the centres around its present one.
void reassign_nearby(const Matrix<float>& points, const Matrix<float>& centers,
                     std::span<std::uint32_t> cell_of, const Executor& executor) {
  constexpr std::size_t rivals = 96, together = 16;
  const Groups groups(cell_of, centers.rows());
  const Panels all(centers);
  executor.parallel_for(centers.rows(), together, [&](std::size_t begin, std::size_t end) {
    const Matrix<std::uint32_t> near =
        nearest_cells(centers, all, begin, end, std::min(rivals, centers.rows()));
    for (std::size_t cell = begin; cell < end; ++cell) {
      const Panels own(centers, {near[cell - begin], near.columns()});
      const Nearest nearest = find_nearest(take_rows(points, groups[cell]), own, executor);
      for (std::size_t i = 0; i < groups[cell].size(); ++i)
        cell_of[groups[cell][i]] = own.ids()[nearest.place[i]];
    }
  });
}

}  // namespace

Matrix<float> rough_centers(const Matrix<float>& points, std::size_t count, const Random& random,
                            const Executor& executor) {
  const Matrix<float> sample =
      take_rows(points, random.stream(0).sample(points.rows(), count * probing::training_rows_per_cell));
  Matrix<float> centers = take_rows(sample, random.stream(1).sample(sample.rows(), count));
  for (int round = 0; round < probing::training_rounds; ++round) {
    move_to_means(sample, Groups(find_nearest(sample, Panels(centers), executor).place, count), centers,
                  executor);
  }
  return centers;
}

Matrix<std::uint32_t> nearest_cells(const Matrix<float>& centers, const Panels& all, std::size_t begin,
                                    std::size_t end, std::size_t count) {
  std::vector<std::uint32_t> cells = all_indices(end - begin);
  for (std::uint32_t& cell : cells) cell += begin;
  const Shortlists found = scan_all(centers, cells, all, count);
  Matrix<std::uint32_t> nearest(cells.size(), count);
  for (std::size_t i = 0; i < cells.size(); ++i) std::copy_n(found.ids[i], count, nearest[i]);
  return nearest;
}

Cells make_cells(const Matrix<float>& points, std::size_t count, const Random& random,
                 const Executor& executor) {
  Matrix<float> centers = rough_centers(points, count, random, executor);
  const Nearest nearest = find_nearest(points, Panels(centers), executor);
  Trace::count(
      distance_work(probing::distances_for_cells(points.rows(), count), points.rows(), points.columns()));
  return lay_out_cells(points, std::move(centers), nearest.place, executor);
}

Cells make_small_cells(const Matrix<float>& points, std::size_t rows_a_cell, const Random& random,
                       const Executor& executor) {
  const auto region_count = static_cast<std::size_t>(2 * std::sqrt(points.rows() / rows_a_cell));
  const Panels region_centers(rough_centers(points, region_count, random, executor));
  const Groups regions(find_nearest(points, region_centers, executor).place, region_count);
  std::vector<std::size_t> firsts{0};
  for (std::size_t region = 0; region < region_count; ++region)
    firsts.push_back(firsts.back() + ceil_div(regions[region].size(), rows_a_cell));

  Matrix<float> centers(firsts.back(), points.columns());
  Buffer<std::uint32_t> cell_of(points.rows());
  executor.parallel_for(region_count, 1, [&](std::size_t region, std::size_t) {
    if (regions[region].empty()) return;
    const Matrix<float> own = take_rows(points, regions[region]);
    const Matrix<float> own_centers =
        rough_centers(own, firsts[region + 1] - firsts[region], random.stream(2 + region), executor);
    std::ranges::copy(own_centers.values(), centers[firsts[region]]);
    const Nearest nearest = find_nearest(own, Panels(own_centers), executor);
    for (std::size_t i = 0; i < own.rows(); ++i)
      cell_of[regions[region][i]] = firsts[region] + nearest.place[i];
  });
  // This heals the regions' borders.
  for (int round = 0; round < 2; ++round) {
    move_to_means(points, Groups(cell_of, centers.rows()), centers, executor);
    reassign_nearby(points, centers, cell_of, executor);
  }
  Trace::count(distance_work(points.rows() * 2 * region_count, points.rows(), points.columns()));
  return lay_out_cells(points, std::move(centers), cell_of, executor);
}

}  // namespace lanewise
