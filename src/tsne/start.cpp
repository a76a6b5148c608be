#include "tsne/start.hpp"

#include <algorithm>
#include <cmath>

#include "base/statistics.hpp"
#include "blocks/pca.hpp"

namespace lanewise {

Matrix<float> starting_positions(const Matrix<float>& points, const Random& random,
                                 const Executor& executor) {
  constexpr float size = 1e-4F;
  const Matrix<float> components = principal_components({points.view(), false, executor}, 2, executor);
  // A quantile and a clamp, so that a far outlier does not squeeze all other rows into a point.
  std::vector<float> offsets(points.rows());
  for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = std::abs(components[i][0]);
  const float spread = std::max(quantile(offsets, 0.7), 1e-20F);

  Matrix<float> positions(points.rows(), 2);
  for (std::size_t i = 0; i < points.rows(); ++i) {
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const float place = axis < components.columns() ? components[i][axis] / spread : 0;
      // The jitter parts rows that the two components cannot tell apart.
      const auto jitter = static_cast<float>(0.02 * (random.uniform(2 * i + axis) - 0.5));
      positions[i][axis] = size * (std::clamp(place, -10.0F, 10.0F) + jitter);
    }
  }
  return positions;
}

}  // namespace lanewise
