// From the neighbours on, everything stays on the device.
#include <fmt/core.h>

#include "blocks/gpu_arrays.hpp"
#include "blocks/gpu_neighbors.hpp"
#include "tsne/gpu_affinities.hpp"
#include "tsne/gpu_descent.hpp"
#include "tsne/gpu_repulsion.hpp"
#include "tsne/layout.hpp"

namespace lanewise {
namespace gpu {
namespace {

void check_entries(std::size_t rows, std::size_t k) {
  if (2 * rows * k <= most_sparse_entries) return;
  throw TooLarge(
      fmt::format("a GPU takes at most {} rows at this perplexity", most_sparse_entries / (2 * k)));
}

class GpuLayout final : public Layout {
 public:
  GpuLayout(std::size_t rows, const Executor& executor)
      : executor_(executor),
        device_(*executor.device()),
        row_at_(all_indices(device_, rows)),
        motion_{{}, filled(device_, rows, 2, 0.0F), filled(device_, rows, 2, 1.0F)},
        pull_(device_, rows, 2),
        push_(device_, rows, 2),
        repulsion_(device_, rows, largest_grid_side(rows)) {}

  double find_neighbors(const Matrix<float>& points, std::size_t k, const Random& random) override {
    check_entries(points.rows(), k);
    neighbors_ = gpu::find_neighbors(Floats(device_, points), k, random, executor_);
    return neighbors_.recall;
  }

  void take_neighbors(lanewise::Neighbors neighbors) override {
    check_entries(neighbors.ids.rows(), neighbors.ids.columns());
    neighbors_ = {{device_, neighbors.ids}, {device_, neighbors.squared_distances}};
  }

  Matrix<std::uint32_t> nearest_neighbors(std::size_t count) override {
    return nearest_first(neighbors_, count).read();
  }

  void weigh_neighbors(double perplexity) override {
    p_ = make_affinities(std::move(neighbors_), perplexity);
  }

  void place(Matrix<float> start) override { motion_.positions = Floats(device_, start); }

  void reorder(bool /*is_laid_out*/) override {
    const Indices order = hilbert_order(motion_.positions);
    motion_ = {take_rows(motion_.positions, order), take_rows(motion_.velocities, order),
               take_rows(motion_.gains, order)};
    row_at_ = take_rows(row_at_, order);
    p_ = renumbered(p_, order);
  }

  std::size_t finish_matrix() override { return p_.columns.size(); }
  void attract() override { gpu::attract(p_, motion_.positions, pull_); }
  void repel() override { z_ = repulsion_.compute(motion_.positions, push_); }
  void move(const Step& step) override { descend(motion_, pull_, push_, z_, step); }

  Matrix<std::uint32_t> map_neighbors(std::span<const std::uint32_t> crowd,
                                      std::span<const std::uint32_t> watched, std::size_t k) override {
    const Indices places = take_rows(inverse(row_at_), Indices(device_, crowd));
    return sample_neighbors(take_rows(motion_.positions, places), watched, k, executor_).ids;
  }

  double divergence() override {
    repel();
    return kl_divergence(p_, motion_.positions, z_);
  }

  Matrix<float> positions() override { return take_rows(motion_.positions, inverse(row_at_)).read(); }

  lanewise::Motion motion() override {
    const Indices places = inverse(row_at_);
    return {take_rows(motion_.positions, places).read(), take_rows(motion_.velocities, places).read(),
            take_rows(motion_.gains, places).read()};
  }

  void go_on_from(const lanewise::Motion& motion) override {
    const auto in_order = [&](const Matrix<float>& rows) {
      return take_rows(Floats(device_, rows), row_at_);
    };
    motion_ = {in_order(motion.positions), in_order(motion.velocities), in_order(motion.gains)};
  }

 private:
  const Executor& executor_;
  Device& device_;
  Neighbors neighbors_;
  Sparse p_;
  Indices row_at_;
  Motion motion_;
  Floats pull_;
  Floats push_;
  Floats z_;
  Repulsion repulsion_;
};

}  // namespace
}  // namespace gpu

std::unique_ptr<Layout> make_gpu_layout(std::size_t rows, const Executor& executor) {
  return std::make_unique<gpu::GpuLayout>(rows, executor);
}

}  // namespace lanewise
