#include <fmt/core.h>

#include <cmath>

#include "base/view.hpp"
#include "blocks/check.hpp"
#include "butterfly/fits.hpp"
#include "butterfly/passes.hpp"
#include "gpu/choose.hpp"

namespace lanewise {
namespace butterfly {
namespace {

/// The most error that is still worth it, and the most that is only rounding.
constexpr double useful_error = 0.1, rounding_error = 1e-6;

struct Candidate {
  LayerShape shape;
  std::vector<double> weights;
  double error = 0;
};

/// The matrix, scaled by a power of two so that no square leaves the range of float64.
class Target {
 public:
  Target(const MatrixView& view, std::uint64_t seed, const Executor& executor)
      : view_(view), seed_(seed), executor_(executor), work_(view.rows, view.columns) {
    load();
    const double largest =
        std::abs(std::ranges::max(work_.values(), {}, [](double v) { return std::abs(v); }));
    exponent_ = largest > 0 ? std::clamp(std::ilogb(largest), -1000, 1000) : 0;
  }

  bool is_wide() const { return needs_float64(view_); }

  Candidate fit(const LayerShape& shape) {
    load();
    Candidate made{shape, shape.kind == LayerKind::butterfly ? fit_levels(shape, work_, executor_)
                          : shape.kind == LayerKind::monarch ? fit_monarch(shape, work_, executor_)
                                                             : fit_low_rank(shape, work_, seed_, executor_)};
    // The error is that of the weights as they are stored.
    scale(made, exponent_);
    if (!is_wide())
      std::ranges::transform(made.weights, made.weights.begin(),
                             [](double v) { return static_cast<float>(v); });
    if (!std::ranges::all_of(made.weights, [](double v) { return std::isfinite(v); }))
      throw InputError(
          "fit: the matrix's values are so large that its factors would overflow; scale it down");
    Candidate scaled = made;
    scale(scaled, -exponent_);
    load();
    made.error = measure(scaled);
    // The matrix is loaded twice, and read by the fit and by `measure`.
    Trace::count({2 * static_cast<double>(std::min(view_.rows, view_.columns) * work_per_row(shape)),
                  static_cast<double>(2 * stored_bytes(view_) + 4 * work_.values().size_bytes()), true});
    return made;
  }

 private:
  void load() {
    const double factor = std::ldexp(1.0, -exponent_);
    executor_.parallel_for(view_.rows, ceil_div(1 << 16, view_.columns),
                           [&](std::size_t begin, std::size_t end) {
                             for (std::size_t row = begin; row < end; ++row) {
                               read_row(view_, row, work_[row]);
                               for (double& value : std::span(work_[row], view_.columns)) value *= factor;
                             }
                           });
  }

  /// Through the factors that the fits leave unnormalised.
  static void scale(Candidate& layer, int exponent) {
    const auto multiply = [&](double* values, std::size_t count) {
      for (double& value : std::span(values, count)) value = std::ldexp(value, exponent);
    };
    const Arrays<double> arrays = split_weights(layer.shape, layer.weights.data());
    if (layer.shape.kind == LayerKind::butterfly) {
      const Stacks stacks(layer.shape);
      double* first = arrays[0] + (layer.shape.descending ? stacks.levels - 1 : 0) * 2 * stacks.width;
      for (std::size_t s = 0; s < stacks.count; ++s)
        multiply(first + s * stacks.weights_each(), 2 * stacks.width);
      return;
    }
    for (const Factor& factor : factors_of(layer.shape))
      if (factor.name != "first" && factor.name != "up") multiply(arrays[factor.place], factor.size());
  }

  /// Sends the unit vectors of the narrower side through the layer.
  double measure(const Candidate& layer) const {
    const std::size_t narrow = std::min(view_.rows, view_.columns),
                      wide = std::max(view_.rows, view_.columns);
    const bool by_rows = view_.rows == narrow;
    double errors = 0, squares = 0;
    for (std::size_t first = 0, count = 0; first < narrow; first += count) {
      count = std::min<std::size_t>(192, narrow - first);
      Matrix<double> units(count, narrow, 0), lines(count, wide);
      for (std::size_t i = 0; i < count; ++i) units[i][first + i] = 1;
      Arrays<const double> given = split_weights(layer.shape, layer.weights.data());
      given[input_place] = units[0];
      if (by_rows)
        run(
            Backward<double>{
                layer.shape, count, given, units[0], {nullptr, nullptr, nullptr, nullptr, lines[0]}},
            executor_);
      else
        run(Forward<double>{layer.shape, count, given, lines[0]}, executor_);
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = 0; j < wide; ++j) {
          const double value = by_rows ? work_[first + i][j] : work_[j][first + i];
          errors += std::pow(lines[i][j] - value, 2), squares += value * value;
        }
      }
    }
    return squares > 0 ? std::sqrt(errors / squares) : 0;
  }

  MatrixView view_;
  std::uint64_t seed_;
  const Executor& executor_;
  Matrix<double> work_;
  int exponent_ = 0;
};

/// Empty if the fit is worth it.
std::string objection(const Candidate& layer, const Candidate& low_rank) {
  const std::size_t cells = layer.shape.inputs * layer.shape.outputs;
  if (layer.weights.size() >= cells)
    return fmt::format("the layer has {} weights, and the matrix only {}. Keep the matrix",
                       layer.weights.size(), cells);
  if (low_rank.error < layer.error && low_rank.error <= useful_error && layer.error > rounding_error) {
    return fmt::format("rank {} has an error of only {:.3g}. Take the kind lowrank", low_rank.shape.rank,
                       low_rank.error);
  }
  if (layer.error <= useful_error) return "";
  return fmt::format(
      "the error is {:.3g} times the matrix's norm. Few matrices have this structure, and trained weights do "
      "not: "
      "train the layer itself, or fine-tune this fit",
      layer.error);
}

}  // namespace
}  // namespace butterfly

ButterflyResult fit_butterfly(const MatrixView& matrix, const ButterflyOptions& options,
                              const Context& context) {
  using namespace butterfly;
  gpu::require_cpu(context, "fitting a layer");
  if (options.kind == LayerKind::rotation || options.kind == LayerKind::dense)
    throw InputError(fmt::format("a {} layer cannot be fitted; take butterfly, monarch, pixelfly or lowrank",
                                 name_of(options.kind)));
  Executor executor(context);
  check_matrix(matrix, "fit", executor);
  LayerShape shape = completed({options.kind, matrix.columns, matrix.rows, options.block, options.rank});
  Target target(matrix, options.seed, executor);
  executor.progress("fit", 0);
  Candidate best = executor.timed("fit", [&] { return target.fit(shape); });
  if (shape.kind == LayerKind::butterfly && best.error > (target.is_wide() ? 1e-14 : rounding_error)) {
    shape.descending = true;
    Candidate other = executor.timed("fit", [&] { return target.fit(shape); });
    if (other.error < best.error) best = std::move(other);
  }
  executor.progress("fit", 0.5);
  const std::size_t rank = std::clamp<std::size_t>(best.weights.size() / (matrix.rows + matrix.columns), 1,
                                                   std::min(matrix.rows, matrix.columns));
  const Candidate low_rank = shape.kind == LayerKind::lowrank ? best : executor.timed("low_rank", [&] {
    return target.fit({LayerKind::lowrank, matrix.columns, matrix.rows, 0, rank});
  });
  executor.progress("fit", 1);
  const std::string why_not = objection(best, low_rank);
  if (!why_not.empty()) executor.note(fmt::format("Not worth it: {}.", why_not));
  ButterflyResult fit{{best.shape, {}}, best.error, rank, low_rank.error, why_not.empty(), executor.report()};
  if (target.is_wide())
    fit.layer.weights = std::move(best.weights);
  else
    fit.layer.weights = std::vector<float>(best.weights.begin(), best.weights.end());
  return fit;
}

}  // namespace lanewise
