#include "base/indices.hpp"
#include "blocks/divided_neighbors.hpp"
#include "tsne/attraction.hpp"
#include "tsne/divergence.hpp"
#include "tsne/halo.hpp"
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
  CpuLayout(const Division& division, const Executor& executor)
      : division_(division), ranks_(division.ranks()), executor_(executor) {}

  double find_neighbors(const Matrix<float>& points, std::size_t k, const Random& random) override {
    neighbors_ = ranks_.is_alone() ? lanewise::find_neighbors(points, k, random, executor_)
                                   : divided_neighbors(points, division_.share, k, random, executor_);
    return neighbors_.recall;
  }

  void take_neighbors(Neighbors neighbors) override { neighbors_ = std::move(neighbors); }

  Matrix<std::uint32_t> nearest_neighbors(std::size_t count) override {
    Matrix<std::uint32_t> nearest = nearest_first(neighbors_, count, executor_);
    const Share& share = division_.share;
    for (std::size_t row = 0; row < nearest.rows() && !ranks_.is_alone(); ++row) {
      for (std::uint32_t& id : std::span(nearest[row], count)) id = share.has(id) ? id - share.first : row;
    }
    return nearest;
  }

  void weigh_neighbors(double perplexity) override {
    choices_ = make_choices(std::move(neighbors_), perplexity, executor_);
    if (!ranks_.is_alone()) halo_.emplace(choices_, division_.share);
  }

  void place(Matrix<float> start) override {
    const std::size_t rows = start.rows();
    agree_on(bounds_of(start));
    motion_ = {std::move(start), {rows, 2, 0.0F}, {rows, 2, 1.0F}};
    place_of_ = row_at_ = all_indices(rows);
  }

  // This order follows the neighbours and not the map, so it stays good.
  void reorder(bool is_laid_out) override {
    if (attraction_.entries() > 0) return;
    row_at_ = best_order(choices_, motion_.positions, is_laid_out, executor_);
    for (std::uint32_t place = 0; place < row_at_.size(); ++place) place_of_[row_at_[place]] = place;
    motion_ = take_motion(motion_, row_at_);
    renumber(choices_, row_at_, executor_);
    if (halo_) halo_->renumber(place_of_);
  }

  std::size_t finish_matrix() override {
    attraction_ = Attraction(std::exchange(choices_, {}), executor_);
    pull_ = Matrix<float>(row_at_.size(), 2), push_ = Matrix<float>(row_at_.size(), 2);
    return attraction_.entries();
  }

  void attract() override { attraction_.compute(with_halo(), pull_, executor_); }

  void repel() override { z_ = repulsion_.compute(motion_.positions, bounds_, push_, executor_, ranks_); }

  void move(const Step& step) override { agree_on(descend(motion_, pull_, push_, z_, step, executor_)); }

  Matrix<std::uint32_t> map_neighbors(std::span<const std::uint32_t> crowd,
                                      std::span<const std::uint32_t> watched, std::size_t k) override {
    return exact_neighbors(division_.take_anywhere(motion_.positions, place_of_, crowd), watched, k,
                           executor_)
        .ids;
  }

  double divergence() override {
    repel();
    return kl_divergence(attraction_, with_halo(), z_, executor_, ranks_);
  }

  Matrix<float> positions() override { return take_rows(motion_.positions, place_of_); }

  Motion motion() override { return division_.whole_of(take_motion(motion_, place_of_)); }

  void go_on_from(const Motion& motion) override {
    std::vector<std::uint32_t> rows = row_at_;
    for (std::uint32_t& row : rows) row = division_.number_of(row);
    motion_ = take_motion(motion, rows);
    agree_on(bounds_of(motion_.positions));
  }

 private:
  const Matrix<float>& with_halo() { return halo_ ? halo_->extend(motion_.positions) : motion_.positions; }

  void agree_on(const Bounds& own) {
    bounds_ = {};
    for (const Bounds& bounds : ranks_.each(own)) bounds_.include(bounds);
  }

  const Division& division_;
  Ranks& ranks_;
  const Executor& executor_;
  Neighbors neighbors_;
  Choices choices_;
  std::optional<Halo> halo_;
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

std::unique_ptr<Layout> make_cpu_layout(const Division& division, const Executor& executor) {
  return std::make_unique<CpuLayout>(division, executor);
}

}  // namespace lanewise
