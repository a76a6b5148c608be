// The push is minus half the gradient of the potential sum_j q_ij, and Z is that potential's sum. So one
// scalar convolution gives both, as in smooth particle-mesh Ewald (Essmann et al., 1995). A map too wide for
// a fine grid takes a coarse one and corrects the near pairs (P3M; Hockney and Eastwood, 1988).
#include "tsne/repulsion.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tsne/pairs.hpp"

namespace lanewise {
namespace {

constexpr std::size_t most_points_for_all_pairs = 1200;
constexpr double fine_spacing = 0.4;
constexpr double fine_nodes_per_point = 8;
constexpr double coarse_nodes_per_point = 2;
constexpr double cutoff_in_nodes = 4;
constexpr double fewest_nodes_across = 40;
constexpr std::size_t margin_nodes = 5;

}  // namespace

// Spacings come from a fixed ladder, so that the kernel's spectrum seldom has to be made anew.
GridPlan plan_grid(std::size_t points, float span) {
  const auto nodes_across = [&](double per_point) {
    return std::max(2 * fewest_nodes_across, std::sqrt(per_point * static_cast<double>(points)));
  };
  double spacing = fine_spacing;
  const bool coarse = span > spacing * nodes_across(fine_nodes_per_point);
  while (coarse && span > spacing * nodes_across(coarse_nodes_per_point)) spacing *= 1.25;
  while (!coarse && span < spacing * fewest_nodes_across && spacing > 1e-9) spacing /= 2;
  return {GridConvolution::side_for(static_cast<std::size_t>(span / spacing) + margin_nodes),
          static_cast<float>(spacing), coarse ? static_cast<float>(cutoff_in_nodes * spacing) : 0.0F};
}

double unblur(double angle) { return std::pow(3 / (2 + std::cos(angle)), 2); }

double kernel_floor(const GridPlan& plan) {
  const double width = plan.spacing * static_cast<double>(plan.side);
  return 1 / (1 + width * width);
}

GridConvolution make_convolution(const GridPlan& plan, const Executor& executor) {
  const double width = plan.spacing * static_cast<double>(plan.side), floor = kernel_floor(plan);
  const auto kernel = [&](std::size_t dx, std::size_t dy) {
    const double squared = static_cast<double>(dx * dx + dy * dy) * plan.spacing * plan.spacing;
    return (width * width - squared) * floor / (1 + squared) - near_kernel(squared, plan.cutoff);
  };
  return {plan.side, kernel, unblur, executor};
}

// Nodes lie at whole multiples of the spacing, so the grid does not slide under the map as its rim moves.
GridFrame frame_around(const Bounds& bounds, const GridPlan& plan) {
  const auto origin = [&](float edge) { return (std::floor(edge / plan.spacing) - 1) * plan.spacing; };
  return {origin(bounds.left), origin(bounds.bottom), plan.spacing};
}

Work all_pairs_work(std::size_t points) {
  const auto n = static_cast<double>(points);
  return {13 * n * n, 16 * n};
}

// Each of a point's 16 nodes takes a multiply-add for its charge, the potential and the two slopes.
Work grid_points_work(std::size_t points) {
  const auto n = static_cast<double>(points);
  return {16 * 8 * n, 24 * n};
}

void Repulsion::prepare(const GridPlan& plan, const Executor& executor) {
  if (plan == plan_) return;
  convolution_.emplace(make_convolution(plan, executor));
  grid_ = Matrix<float>(plan.side, plan.side, 0.0F);
  grid_[0][0] = 1;
  convolution_->apply(grid_, executor);
  self_ = SelfEffect(grid_);
  plan_ = plan;
}

double Repulsion::sum_on_grid(const Matrix<float>& positions, const Share& share, const Bounds& bounds,
                              Matrix<float>& push, const Executor& executor) {
  prepare(plan_grid(share.all, bounds.span()), executor);
  const GridFrame frame = frame_around(bounds, plan_);
  spread_points(positions, frame, grid_, sorted_, executor);
  share.ranks->add_up(grid_.values());
  convolution_->apply(grid_, executor);
  const auto side = static_cast<double>(plan_.side), transform = 5 * 2 * side * std::log2(2 * side);
  Trace::count(grid_points_work(positions.rows()) + Work{3 * side * transform, 8 * side * side});
  const auto n = static_cast<double>(share.all);
  double sum = share.ranks->sum(sample_potential(grid_, frame, self_, positions, push, executor)) +
               kernel_floor(plan_) * n * (n - 1);
  if (plan_.cutoff > 0) sum += repel_near_pairs(positions, bounds, plan_.cutoff, push, executor);
  return sum;
}

double Repulsion::compute(const Matrix<float>& positions, const Bounds& bounds, Matrix<float>& push,
                          const Executor& executor, Ranks& ranks) {
  const Share share = Share::of_own(positions.rows(), ranks);
  const bool takes_all_pairs = share.all <= most_points_for_all_pairs;
  if (!ranks.is_alone() && (takes_all_pairs || plan_grid(share.all, bounds.span()).cutoff > 0)) {
    // Near pairs may lie on any two ranks. Only small maps have them, so each rank takes the whole.
    Matrix<float> all_push(share.all, 2);
    const double z = compute(ranks.gather_rows(positions), bounds, all_push, executor);
    std::copy_n(all_push[share.first], push.values().size(), push[0]);
    return z;
  }
  if (takes_all_pairs) Trace::count(all_pairs_work(positions.rows()));
  const double z = takes_all_pairs ? repel_all_pairs(positions, push, executor)
                                   : sum_on_grid(positions, share, bounds, push, executor);
  // Rounding must not take the sum below what the widest possible pairs would give.
  const auto n = static_cast<double>(share.all);
  return std::max(z, n * (n - 1) / (1 + 2.0 * bounds.span() * bounds.span()));
}

}  // namespace lanewise
