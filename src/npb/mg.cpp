// MG: V-cycles of multigrid on Poisson's equation, in a periodic cube. Level k has sides of 2^k.
#include <fmt/core.h>

#include <cmath>

#include "npb/benchmark.hpp"
#include "npb/device.hpp"
#include "npb/draws.hpp"
#include "npb/kernels.hpp"

namespace lanewise::npb {
namespace {

constexpr Stencil minus_laplacian{8.0 / 3, 0, -1.0 / 6, -1.0 / 12};
constexpr std::size_t points_of(std::size_t level) { return std::size_t{1} << 3 * level; }

/// -1 at the ten smallest of the cube's draws, and +1 at the ten largest.
Buffer<double> point_charges(std::size_t level, const Executor& executor) {
  using Extremes = std::vector<std::pair<double, std::size_t>>;
  Buffer<double> charges(points_of(level));
  const auto find = [&](std::size_t begin, std::size_t end) {
    Draws draws(begin);
    // The draws are uniform, so about 100 lie this near to each end.
    const double margin = 100 / static_cast<double>(charges.size());
    Extremes found;
    for (std::size_t i = begin; i < end; ++i) {
      charges[i] = 0;
      if (const double draw = draws.next(); draw < margin || draw > 1 - margin) found.emplace_back(draw, i);
    }
    return found;
  };
  Extremes all;
  for (const Extremes& part : executor.map_chunks(charges.size(), 1 << 18, find))
    all.insert(all.end(), part.begin(), part.end());
  std::ranges::sort(all);
  for (std::size_t i = 0; i < 10; ++i)
    charges[all.at(i).second] = -1, charges[all.at(all.size() - 1 - i).second] = 1;
  return charges;
}

class CpuGrids {
 public:
  using Grid = Buffer<double>;

  explicit CpuGrids(const Executor& executor) : executor_(executor) {}

  static Grid grid(std::size_t level) { return Grid(points_of(level)); }
  static Grid grid(Grid values) { return values; }
  static void clear(const Grid& /*any*/, Grid& grid) { std::ranges::fill(grid, 0.0); }

  void stencil(std::size_t level, const Stencil& weights, const Grid& from, const Grid* base,
               Grid& to) const {
    for_each_plane(level, [&](const GridPlane& plane) {
      apply_stencil(plane, weights, from.data(), base != nullptr ? base->data() : nullptr, to.data());
    });
  }
  void coarsen(std::size_t level, const Grid& fine, Grid& coarse) const {
    for_each_plane(level, [&](const GridPlane& plane) {
      if (plane.z % 2 == 1) restrict_plane(plane, fine.data(), coarse.data());
    });
  }
  void refine(std::size_t level, const Grid& coarse, bool adds, Grid& fine) const {
    for_each_plane(
        level, [&](const GridPlane& plane) { interpolate_plane(plane, coarse.data(), adds, fine.data()); });
  }
  double squares(const Grid& grid) const {
    return executor_.sum(grid.size(), 1 << 15, [&](std::size_t begin, std::size_t end) {
      return std::transform_reduce(grid.data() + begin, grid.data() + end, &grid[begin], 0.0);
    });
  }

 private:
  template <class Body>
  void for_each_plane(std::size_t level, const Body& body) const {
    const std::size_t side = std::size_t{1} << level;
    executor_.parallel_for(side, std::max<std::size_t>(4, 8192 / (side * side)),
                           [&](std::size_t begin, std::size_t end) {
                             Buffer<double> room(2 * (side + 2));
                             for (std::size_t z = begin; z < end; ++z) body(GridPlane{side, z, room.data()});
                           });
  }

  const Executor& executor_;
};

class DeviceGrids {
 public:
  using Grid = Doubles;

  explicit DeviceGrids(const Executor& executor) : device_(*executor.device()) {}

  Grid grid(std::size_t level) const { return {device_, points_of(level)}; }
  Grid grid(const Buffer<double>& values) const { return {device_, values}; }
  static void clear(const Grid& any, Grid& grid) { scale_into(any, 0, false, grid); }

  void stencil(std::size_t level, const Stencil& w, const Grid& from, const Grid* base, Grid& to,
               bool restricts = false) const {
    const unsigned start = base == nullptr ? 0 : base == &to ? 2 : 1;
    device_.launch(npb_kernels, "apply_stencil", gpu::items(to.size()), from, level, unsigned{restricts},
                   w[0], w[1], w[2], w[3], start, start == 1 ? *base : from, to);
  }
  void coarsen(std::size_t level, const Grid& fine, Grid& coarse) const {
    stencil(level - 1, {0.5, 0.25, 0.125, 0.0625}, fine, nullptr, coarse, true);
  }
  void refine(std::size_t level, const Grid& coarse, bool adds, Grid& fine) const {
    device_.launch(npb_kernels, "interpolate", gpu::items(fine.size()), coarse, level, unsigned{adds}, fine);
  }
  static double squares(const Grid& grid) { return dot(grid, grid); }

 private:
  gpu::Device& device_;
};

template <class Grids>
class Multigrid : public Benchmark {
 public:
  Multigrid(const Executor& executor, std::size_t top, const Stencil& smoother)
      : grids_(executor),
        top_(top),
        smoother_(smoother),
        charges_(grids_.grid(point_charges(top, executor))) {
    for (std::size_t level = 0; level <= top; ++level)
      u_.push_back(grids_.grid(level)), r_.push_back(grids_.grid(level));
  }

  void reset() override { grids_.clear(charges_, u_[top_]); }

  void run(std::size_t iterations) override {
    // The rules time the first residual's norm too.
    find_residual(true);
    for (std::size_t iteration = 1; iteration <= iterations; ++iteration) {
      for (std::size_t level = top_; level > 1; --level) grids_.coarsen(level, r_[level], r_[level - 1]);
      grids_.stencil(1, smoother_, r_[1], nullptr, u_[1]);
      for (std::size_t level = 2; level <= top_; ++level) {
        grids_.refine(level, u_[level - 1], level == top_, u_[level]);
        grids_.stencil(level, minus_laplacian, u_[level], level == top_ ? &charges_ : &r_[level], r_[level]);
        grids_.stencil(level, smoother_, r_[level], &u_[level], u_[level]);
      }
      find_residual(iteration == iterations);
    }
  }

  std::vector<double> values() override { return {norm_}; }

 private:
  void find_residual(bool with_norm) {
    grids_.stencil(top_, minus_laplacian, u_[top_], &charges_, r_[top_]);
    if (with_norm) norm_ = std::sqrt(grids_.squares(r_[top_]) / static_cast<double>(points_of(top_)));
  }

  Grids grids_;
  std::size_t top_;
  Stencil smoother_;
  typename Grids::Grid charges_;
  std::vector<typename Grids::Grid> u_, r_;
  double norm_ = 0;
};

}  // namespace

Problem mg_problem(std::size_t size) {
  const std::size_t top = std::array{5, 7, 8, 8, 9}.at(size), iterations = size < 3 ? 4 : 20;
  const Stencil smoother =
      size < 3 ? Stencil{-3.0 / 8, 1.0 / 32, -1.0 / 64, 0} : Stencil{-3.0 / 17, 1.0 / 33, -1.0 / 61, 0};
  return {fmt::format("{0} x {0} x {0}", 1 << top),
          iterations,
          static_cast<double>(58 * iterations * points_of(top)),
          static_cast<double>(27 * points_of(top)),
          {"residual"},
          1e-8,
          maker<Multigrid<CpuGrids>, Multigrid<DeviceGrids>>(top, smoother)};
}

}  // namespace lanewise::npb
