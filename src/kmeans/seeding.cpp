#include "kmeans/seeding.hpp"

#include <algorithm>

namespace lanewise {

Matrix<float> with_row(const Matrix<float>& matrix, const float* row) {
  Matrix<float> longer(matrix.rows() + 1, matrix.columns());
  std::copy_n(row, matrix.columns(), std::ranges::copy(matrix.values(), longer[0]).out);
  return longer;
}

Matrix<float> seed_centers(KMeansSteps& steps, Matrix<float> centers, std::size_t k, const Random& random,
                           const Executor& executor) {
  const Matrix<float>& points = steps.points();
  if (centers.rows() == 0) centers = with_row({0, points.columns()}, points[random.below(points.rows(), 0)]);
  steps.weigh(centers);
  while (centers.rows() < k) {
    executor.check_cancelled();
    KMeansSteps::PerTrial<double> shares;
    for (std::size_t t = 0; t < shares.size(); ++t) shares[t] = 1 - random.stream(centers.rows()).uniform(t);
    const auto candidates = steps.draw(shares);
    if (!candidates) break;
    const auto costs = steps.try_rows(*candidates);
    const std::size_t best = std::ranges::min_element(costs) - costs.begin();
    steps.adopt(best);
    centers = with_row(centers, points[(*candidates)[best]]);
  }
  return centers;
}

}  // namespace lanewise
