// The tiles work in phases: a barrier, an exchange in which each receives its operands, and then compute.
#include "butterfly/plan.hpp"

#include "butterfly/passes.hpp"
#include "butterfly/steps.hpp"

namespace lanewise::butterfly {
namespace {

constexpr std::size_t value_size = sizeof(float);

/// What the busiest tile does.
struct TileWork {
  double flops, flops_a_cycle;
  std::size_t moved_values, held_values, phases;
};

/// Keeps the best of the ways to run one step.
class BestWay {
 public:
  explicit BestWay(const IpuPlan& so_far) : before_(so_far) {}

  void consider(const TileWork& work) {
    IpuPlan way = before_;
    way.working_bytes = std::max(way.working_bytes, work.held_values * value_size);
    way.barriers += work.phases;
    way.compute_seconds += work.flops / work.flops_a_cycle / Gc200::hertz;
    way.exchange_seconds +=
        static_cast<double>(work.moved_values * value_size) / Gc200::exchange_bytes / Gc200::hertz;
    const auto rank = [](const IpuPlan& plan) {
      return std::pair(std::max(plan.tile_bytes(), Gc200::tile_bytes), plan.seconds());
    };
    if (best.barriers == 0 || rank(way) < rank(best)) best = way;
  }

  IpuPlan best;

 private:
  IpuPlan before_;
};

/// The tiles cut each block's rows, columns and terms. The terms may come in several phases, to save memory.
IpuPlan with_product(const IpuPlan& so_far, const Contraction& c) {
  // The matrix unit takes 8 terms for 16 columns at a time.
  constexpr std::size_t unit_terms = 8, unit_columns = 16;
  const std::size_t turns = ceil_div(c.blocks, Gc200::tiles),
                    tiles = std::max<std::size_t>(Gc200::tiles / c.blocks, 1);
  BestWay ways(so_far);
  for (std::size_t down = 1; down <= tiles; ++down) {
    for (std::size_t across = 1; down * across <= tiles; ++across) {
      for (std::size_t deep = 1; down * across * deep <= tiles; ++deep) {
        const std::size_t rows = ceil_div(c.rows, down), columns = ceil_div(c.columns, across);
        const std::size_t terms = ceil_div(c.terms * c.slots, deep), results = rows * columns;
        // Partial sums travel once more, and are added.
        const std::size_t summed = deep > 1 ? 1 : 0;
        const auto flops =
            static_cast<double>(2 * rows * round_up(columns, unit_columns) * round_up(terms, unit_terms)) +
            static_cast<double>(summed * results) * 2 * Gc200::matrix_flops / Gc200::vector_flops;
        for (std::size_t phases = 1; phases == 1 || terms / phases >= unit_terms; phases *= 2) {
          ways.consider({static_cast<double>(turns) * flops, Gc200::matrix_flops,
                         turns * ((rows + columns) * terms + summed * results),
                         (rows + columns) * ceil_div(terms, phases) + summed * results,
                         turns * (phases + summed)});
        }
      }
    }
  }
  return ways.best;
}

/// A tile takes some rows of a piece of the columns through all the levels that the piece spans.
IpuPlan with_levels(const IpuPlan& so_far, const Stacks& stacks, std::size_t rows) {
  BestWay ways(so_far);
  for (std::size_t spanned = 1; spanned <= stacks.levels; ++spanned) {
    const std::size_t all_pieces = stacks.count * (stacks.width >> spanned),
                      sweeps = ceil_div(stacks.levels, spanned);
    const std::size_t columns = ceil_div(all_pieces, Gc200::tiles) << spanned;
    const std::size_t own_rows = ceil_div(rows, std::max<std::size_t>(Gc200::tiles / all_pieces, 1));
    for (std::size_t turns = 1; turns <= own_rows; turns *= 2) {
      ways.consider({static_cast<double>(4 * own_rows * columns * stacks.levels), Gc200::vector_flops,
                     columns * (sweeps * own_rows + 2 * stacks.levels),
                     columns * (ceil_div(own_rows, turns) + 2 * spanned), sweeps * turns});
    }
  }
  return ways.best;
}

}  // namespace

IpuPlan plan_ipu(const LayerShape& shape, std::size_t rows) {
  const auto share = [](std::size_t values) { return ceil_div(values, Gc200::tiles) * value_size; };
  if (has_levels(shape.kind)) {
    const Stacks stacks(shape);
    return with_levels(
        {share(count_weights(shape)), share(rows * (shape.inputs + stacks.count * stacks.width))}, stacks,
        rows);
  }
  const Steps steps(shape);
  IpuPlan plan{share(count_weights(shape)),
               share(rows * (steps.widths[at_input] + steps.widths[at_hidden] + steps.widths[at_output]))};
  for (const Step& step : steps.all) plan = with_product(plan, step.forward(rows, steps.widths));
  return plan;
}

Roofline::Roofline(const LayerShape& shape, std::size_t rows, const GpuModel& gpu)
    : bytes(static_cast<double>(value_size * (count_weights(shape) + rows * (shape.inputs + shape.outputs)))),
      compute_seconds(2 * static_cast<double>(rows) * static_cast<double>(work_per_row(shape)) / gpu.flops),
      memory_seconds(bytes / gpu.bytes_per_second) {}

}  // namespace lanewise::butterfly
