// Layers of block products on the CPU: tiles of rows go through all steps while they are in the cache.
#include "base/buffer.hpp"
#include "butterfly/passes.hpp"
#include "butterfly/rows.hpp"
#include "butterfly/steps.hpp"

namespace lanewise::butterfly {

/// Room for some rows at each station.
template <class T>
class Stations {
 public:
  Stations(const Steps& steps, std::size_t rows) : widths_(steps.widths) {
    for (std::size_t s = 0; s < pitches.size(); ++s) {
      pitches[s] = scratch_pitch<T>(widths_[s]);
      values_[s].resize(rows * pitches[s]);
    }
  }
  Rows<T> at(Station station, std::size_t row = 0) {
    return {values_[station].data() + row * pitches[station], pitches[station], widths_[station]};
  }

  PerStation pitches{};

 private:
  PerStation widths_;
  std::array<Buffer<T>, 3> values_;
};

namespace {

/// Each tile streams all weights, so those that outgrow the cache get taller tiles.
std::size_t step_tile_rows(const LayerShape& shape, std::size_t rows) {
  const std::size_t tallest = shape.kind == LayerKind::dense ? 96 : 24;
  return std::min(rows, round_up(ceil_div(rows, round_up(ceil_div(rows, tallest), 2)), 6));
}

template <class T>
void contract_all(const Contraction& contraction, const T* left, const T* right, T* result) {
  contract(contraction, Operands<T>{left, right, result, 0, contraction.blocks});
}

/// Shares out ranges of blocks, or of the result's rows where the blocks are few.
template <class T>
void contract_in_parallel(const Contraction& whole, const T* left, const T* right, T* result,
                          const Executor& executor) {
  const std::size_t blocks_each = whole.is_interleaved() ? 16 : ceil_div(whole.blocks, 16);
  const std::size_t ranges = ceil_div(whole.blocks, blocks_each);
  const std::size_t rows_each = round_up(ceil_div(whole.rows, ceil_div(8, ranges)), 12);
  executor.parallel_for(ranges * ceil_div(whole.rows, rows_each), 1, [&](std::size_t task, std::size_t) {
    const std::size_t block = task % ranges * blocks_each, row = task / ranges * rows_each;
    Contraction part = whole;
    part.rows = std::min(rows_each, whole.rows - row);
    contract(part, Operands<T>{left + row * whole.left.row, right, result + row * whole.result.row, block,
                               std::min(block + blocks_each, whole.blocks)});
  });
}

}  // namespace

template <class T>
void run_steps(const Forward<T>& pass, const Executor& executor) {
  const Steps steps(pass.shape);
  const auto inputs = packed_rows(pass.given[input_place], pass.shape.inputs);
  const auto outputs = packed_rows(pass.outputs, pass.shape.outputs);
  executor.parallel_for(pass.rows, step_tile_rows(pass.shape, pass.rows),
                        [&](std::size_t begin, std::size_t end) {
                          const std::size_t rows = end - begin;
                          Stations<T> room(steps, rows);
                          copy_rows(inputs.from_row(begin), rows, room.at(at_input));
                          for (const Step& step : steps.all)
                            contract_all(step.forward(rows, room.pitches), room.at(step.from).data,
                                         pass.given[step.place], room.at(step.to).data);
                          copy_rows(room.at(at_output), rows, outputs.from_row(begin),
                                    {pass.given[bias_place], 0, outputs.width});
                        });
}

template <class T>
void run_steps(const Backward<T>& pass, const Executor& executor) {
  const Steps steps(pass.shape);
  const auto inputs = packed_rows(pass.given[input_place], pass.shape.inputs);
  const auto input_gradient = packed_rows(pass.gradients[input_place], pass.shape.inputs);
  const auto output_gradient = packed_rows(pass.output_gradient, pass.shape.outputs);
  const std::size_t slab = std::min<std::size_t>(pass.rows, 256);
  Stations<T> values(steps, slab), gradients(steps, slab);
  for (std::size_t first = 0; first < pass.rows; first += slab) {
    const std::size_t slab_rows = std::min(slab, pass.rows - first);
    executor.parallel_for(
        slab_rows, step_tile_rows(pass.shape, slab_rows), [&](std::size_t row, std::size_t end) {
          const std::size_t rows = end - row;
          if (pass.wants_factors()) copy_rows(inputs.from_row(first + row), rows, values.at(at_input, row));
          copy_rows(output_gradient.from_row(first + row), rows, gradients.at(at_output, row));
          for (std::size_t i = steps.all.size(); i-- > 0;) {
            const Step& step = steps.all[i];
            if (step.to == at_hidden && pass.wants_factors()) {
              contract_all(step.forward(rows, values.pitches), values.at(at_input, row).data,
                           pass.given[step.place], values.at(at_hidden, row).data);
            }
            if (step.from == at_input && input_gradient.data == nullptr) continue;
            contract_all(step.backward(rows, values.pitches, steps.shares_source(i)),
                         gradients.at(step.to, row).data, pass.given[step.place],
                         gradients.at(step.from, row).data);
          }
          if (input_gradient.data != nullptr)
            copy_rows(gradients.at(at_input, row), rows, input_gradient.from_row(first + row));
        });
    for (const Step& step : steps.all) {
      if (pass.gradients[step.place] == nullptr) continue;
      contract_in_parallel(step.factor_gradient(slab_rows, values.pitches, first > 0),
                           values.at(step.from).data, gradients.at(step.to).data, pass.gradients[step.place],
                           executor);
    }
  }
}

template void run_steps(const Forward<float>&, const Executor&);
template void run_steps(const Forward<double>&, const Executor&);
template void run_steps(const Backward<float>&, const Executor&);
template void run_steps(const Backward<double>&, const Executor&);

}  // namespace lanewise::butterfly
