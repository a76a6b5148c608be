#include "base/indices.hpp"
#include "tsne/attraction.hpp"
#include "tsne/divergence.hpp"
#include "tsne/layout.hpp"
#include "tsne/ordering.hpp"
#include "tsne/repulsion.hpp"

namespace lanewise {
namespace {

Motion take_motion(const Motion& motion, std::span<const std::uint32_t> rows) {
  return {take_rows(motion.positions, rows), take_rows(motion.velocities, rows),
          take_rows(motion.gains, rows)};
}

class CpuLayout final : public Layout {
 public:
  explicit CpuLayout(const Executor& executor) : executor_(executor) {}

  double find_neighbors(const Matrix<float>& points, std::size_t k, const Random& random) override {
    neighbors_ = lanewise::find_neighbors(points, k, random, executor_);
    return neighbors_.recall;
  }

  void take_neighbors(Neighbors neighbors) override { neighbors_ = std::move(neighbors); }

  Matrix<std::uint32_t> nearest_neighbors(std::size_t count) override {
    return nearest_first(neighbors_, count, executor_);
  }

  void weigh_neighbors(double perplexity) override {
    choices_ = make_choices(std::move(neighbors_), perplexity, executor_);
  }

  void place(Matrix<float> start) override {
    const std::size_t rows = start.rows();
    bounds_ = bounds_of(start);
    motion_ = {std::move(start), {rows, 2, 0.0F}, {rows, 2, 1.0F}};
    place_of_ = row_at_ = all_indices(rows);
  }

  // This order follows the neighbours and not the map, so it stays good.
  void reorder() override {
    if (attraction_.entries() > 0) return;
    row_at_ = best_order(choices_, motion_.positions, executor_);
    for (std::uint32_t place = 0; place < row_at_.size(); ++place) place_of_[row_at_[place]] = place;
    motion_ = take_motion(motion_, row_at_);
    renumber(choices_, row_at_, executor_);
  }

  std::size_t finish_matrix() override {
    attraction_ = Attraction(std::exchange(choices_, {}), executor_);
    pull_ = Matrix<float>(row_at_.size(), 2), push_ = Matrix<float>(row_at_.size(), 2);
    return attraction_.entries();
  }

  void attract() override { attraction_.compute(motion_.positions, pull_, executor_); }

  void repel() override { z_ = repulsion_.compute(motion_.positions, bounds_, push_, executor_); }

  void move(const Step& step) override { bounds_ = descend(motion_, pull_, push_, z_, step, executor_); }

  Matrix<std::uint32_t> map_neighbors(std::span<const std::uint32_t> crowd,
                                      std::span<const std::uint32_t> watched, std::size_t k) override {
    std::vector<std::uint32_t> places(crowd.size());
    std::ranges::transform(crowd, places.begin(), [&](std::uint32_t row) { return place_of_[row]; });
    return exact_neighbors(take_rows(motion_.positions, places), watched, k, executor_).ids;
  }

  double divergence() override {
    repel();
    return kl_divergence(attraction_, motion_.positions, z_, executor_);
  }

  Matrix<float> positions() override { return take_rows(motion_.positions, place_of_); }

  Motion motion() override { return take_motion(motion_, place_of_); }

  void go_on_from(const Motion& motion) override {
    motion_ = take_motion(motion, row_at_);
    bounds_ = bounds_of(motion_.positions);
  }

 private:
  const Executor& executor_;
  Neighbors neighbors_;
  Choices choices_;
  std::vector<std::uint32_t> row_at_;
  std::vector<std::uint32_t> place_of_;
  Bounds bounds_;
  Motion motion_;
  Matrix<float> pull_;
  Matrix<float> push_;
  double z_ = 1;
  Attraction attraction_;
  Repulsion repulsion_;
};

}  // namespace

std::unique_ptr<Layout> make_cpu_layout(std::size_t /*rows*/, const Executor& executor) {
  return std::make_unique<CpuLayout>(executor);
}

}  // namespace lanewise
