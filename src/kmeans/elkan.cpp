// Assignment for many columns: a lower bound for each row and centre (Elkan, 2003), in 16 bits. Where those
// would outgrow the input, neighbouring centres share one.
#include "kmeans/elkan.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "base/statistics.hpp"
#include "base/view.hpp"
#include "kmeans/assigner.hpp"

namespace lanewise {
namespace {

/// Bounds then reach to eight times a typical row's length.
float bounds_per_unit(const Points& points) {
  std::vector<double> lengths = squared_lengths(points.take(Random(0).sample(points.rows(), 63)));
  std::erase(lengths, 0.0);
  return 8192 / static_cast<float>(lengths.empty() ? 1 : std::sqrt(std::max(quantile(lengths, 0.5), 1e-20)));
}

class ElkanAssigner final : public Assigner {
 public:
  ElkanAssigner(const Points& points, const Executor& executor)
      : points_(points), executor_(executor), width_(round_up(points.columns(), elkan_padding)) {}

  Work assign(const Matrix<float>& centers, std::span<const float> moves,
              std::span<std::uint32_t> labels) override {
    const std::size_t k = centers.rows();
    if (k != k_) allocate(k);
    ElkanPass pass{points_,
                   centers,
                   Matrix<std::int16_t>(k, width_),
                   Buffer<float>(round_up(k, elkan_padding), 0.0F),
                   moves,
                   Buffer<std::uint16_t>(rows_.lower.columns(), 0),
                   labels.data(),
                   rows_};
    make_directions(pass);
    for (std::size_t j = 0; j < moves.size(); ++j) {
      const auto loss = static_cast<std::uint16_t>(std::min(std::ceil(moves[j] * rows_.per_unit), 65535.0F));
      pass.losses[j >> rows_.shift] = std::max(pass.losses[j >> rows_.shift], loss);
    }
    const std::size_t grain = std::clamp<std::size_t>((1 << 27) / centers.values().size(), 32, 512);
    return total_of(executor_.map_chunks(points_.rows(), grain, [&](std::size_t begin, std::size_t end) {
      return assign_by_bounds(pass, begin, end);
    }));
  }

  void forget(std::size_t row) override {
    rows_.upper[row] = INFINITY;
    std::fill(rows_.lower[row], rows_.lower[row] + ceil_div(k_, std::size_t{1} << rows_.shift), 0);
  }

 private:
  /// All that a run keeps for a row stays under the row's own size.
  void allocate(std::size_t k) {
    const std::size_t n = points_.rows(), room = row_bytes(*points_.data().dense()) * 7 / 8;
    const auto bounds = [&] { return round_up(ceil_div(k, std::size_t{1} << rows_.shift), elkan_padding); };
    k_ = k;
    rows_ = {};
    while (2 * bounds() > room && bounds() > elkan_padding) ++rows_.shift;
    rows_.per_unit = bounds_per_unit(points_);
    rows_.upper.resize(n);
    rows_.lower = Matrix<std::uint16_t>(n, bounds());
    if (2 * (bounds() + width_) > room) return;
    rows_.directions = Matrix<std::int16_t>(n, width_);
    rows_.lengths.resize(n);
  }

  const Points& points_;
  const Executor& executor_;
  std::size_t width_;
  std::size_t k_ = 0;
  ElkanRows rows_;
};

}  // namespace

std::unique_ptr<Assigner> make_elkan_assigner(const Points& points, const Executor& executor) {
  return std::make_unique<ElkanAssigner>(points, executor);
}

}  // namespace lanewise
