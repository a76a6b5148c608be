#include "blocks/cells.hpp"

#include "blocks/centers.hpp"
#include "blocks/probing.hpp"

namespace lanewise {

Cells make_cells(const Matrix<float>& points, std::size_t count, const Random& random,
                 const Executor& executor) {
  const Matrix<float> sample =
      take_rows(points, random.stream(0).sample(points.rows(), count * probing::training_rows_per_cell));
  Matrix<float> centers = take_rows(sample, random.stream(1).sample(sample.rows(), count));
  for (int round = 0; round < probing::training_rounds; ++round) {
    move_to_means(sample, Groups(find_nearest(sample, Panels(centers), executor).place, count), centers,
                  executor);
  }

  Cells cells;
  cells.centers = Panels(centers);
  cells.groups = Groups(find_nearest(points, cells.centers, executor).place, count);
  std::vector<std::uint32_t> rows;
  for (std::size_t cell = 0; cell < count; ++cell) {
    cells.starts.push_back(rows.size());
    rows.insert(rows.end(), cells.groups[cell].begin(), cells.groups[cell].end());
    rows.resize(round_up(rows.size(), Panels::width), Panels::empty);
  }
  cells.starts.push_back(rows.size());
  cells.members = Panels(points, rows);
  Trace::count(
      distance_work(probing::distances_for_cells(points.rows(), count), points.rows(), points.columns()));
  return cells;
}

}  // namespace lanewise
