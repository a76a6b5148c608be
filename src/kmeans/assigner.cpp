#include "kmeans/assigner.hpp"

#include <algorithm>

#include "base/view.hpp"
#include "kmeans/targets.hpp"

namespace lanewise {
namespace {

/// Sparse rows are so cheap to compare that bounds would not pay.
class PlainAssigner final : public Assigner {
 public:
  PlainAssigner(const Points& points, const Executor& executor) : points_(points), executor_(executor) {}

  Work assign(const Matrix<float>& centers, std::span<const float> /*moves*/,
              std::span<std::uint32_t> labels) override {
    const Targets targets(points_, centers);
    executor_.parallel_for(points_.rows(), 64, [&](std::size_t begin, std::size_t end) {
      const Matrix<float> distances = targets.squared_distances(begin, end);
      for (std::size_t i = 0; i < distances.rows(); ++i)
        labels[begin + i] = std::min_element(distances[i], distances[i] + centers.rows()) - distances[i];
    });
    return points_.work_of_pass(centers.rows());
  }

  void forget(std::size_t /*row*/) override {}

 private:
  const Points& points_;
  const Executor& executor_;
};

}  // namespace

std::unique_ptr<Assigner> make_assigner(const Points& points, const Executor& executor, std::size_t k) {
  constexpr std::size_t fewest_wide_columns = 96;
  if (points.is_sparse()) return std::make_unique<PlainAssigner>(points, executor);
  if (points.columns() >= fewest_wide_columns) return make_elkan_assigner(points, executor);
  // Smaller groups save less than they cost, and shorter rows would be outgrown by their gaps.
  const bool groups_pay = k >= 192 && row_bytes(*points.data().dense()) >= 32;
  return (groups_pay ? make_yinyang_assigner : make_hamerly_assigner)(points, executor);
}

}  // namespace lanewise
