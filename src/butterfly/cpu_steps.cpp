// Layers of block products on the CPU: tiles of rows go through all steps while they are in the cache.
#include "base/buffer.hpp"
#include "butterfly/passes.hpp"
#include "butterfly/rows.hpp"
#include "butterfly/steps.hpp"

namespace lanewise::butterfly {

/// Room for some rows at each station, in one piece, which the allocator keeps from one pass to the next.
template <class T>
class Stations {
 public:
  Stations(const Steps& steps, std::size_t rows) : widths_(steps.widths) {
    std::size_t size = 0;
    for (std::size_t s = 0; s < pitches.size(); ++s) {
      pitches[s] = scratch_pitch<T>(widths_[s]);
      starts_[s] = std::exchange(size, size + rows * pitches[s]);
    }
    values_.resize(size);
  }
  Rows<T> at(Station station, std::size_t row = 0) {
    return {values_.data() + starts_[station] + row * pitches[station], pitches[station], widths_[station]};
  }

  PerStation pitches{};

 private:
  PerStation widths_, starts_{};
  Buffer<T> values_;
};

/// The factors as the right operands of one direction. For many rows they are first put in the order of use.
template <class T>
class RightOperands {
 public:
  RightOperands(const Steps& steps, const Arrays<const T>& given, std::size_t rows, bool backward,
                const Executor& executor)
      : given_(given) {
    for (const Step& step : steps.all) {
      const Contraction c = backward ? step.backward(1, {}, false) : step.product;
      if (rows < rows_worth_packing || !(backward || c.is_interleaved())) continue;
      const std::size_t block_size = c.slots * c.terms * c.columns;
      Buffer<T>& packed = packed_[step.place];
      packed.resize(c.blocks * block_size);
      executor.parallel_for(
          c.blocks, round_up(ceil_div(1 << 15, block_size), 16), [&](std::size_t begin, std::size_t end) {
            const Operands<T> operands{nullptr, given[step.place], packed.data(), begin, end};
            c.is_interleaved() ? pack_right(c, operands) : straighten(c, operands);
          });
    }
  }

  void multiply(const Step& step, Contraction c, const T* left, T* result) const {
    const Buffer<T>& packed = packed_[step.place];
    Operands<T> operands{left, given_[step.place], result, 0, c.blocks};
    if (!packed.empty() && c.is_interleaved()) {
      operands.packed = packed.data();
    } else if (!packed.empty()) {
      operands.right = packed.data(), c.right = straight(c);
    }
    contract(c, operands);
  }

 private:
  static Strides straight(const Contraction& c) {
    return {c.slots * c.terms * c.columns, c.terms * c.columns, c.columns, 1};
  }

  static void straighten(const Contraction& c, const Operands<T>& o) {
    for (std::size_t index = o.first_block * c.slots; index < o.end_block * c.slots; ++index) {
      const T* from = o.right + c.right.start(index / c.slots, index % c.slots);
      T* to = o.result + index * c.terms * c.columns;
      for (std::size_t term = 0; term < c.terms; ++term) {
        for (std::size_t column = 0; column < c.columns; ++column)
          *to++ = from[term * c.right.row + column * c.right.column];
      }
    }
  }

  Arrays<const T> given_;
  std::array<Buffer<T>, 3> packed_;
};

namespace {

/// Each tile streams all weights, so those that outgrow the cache get taller tiles.
std::size_t step_tile_rows(const LayerShape& shape, std::size_t rows) {
  const std::size_t tallest = shape.kind == LayerKind::dense ? 96 : 24;
  return std::min(rows, round_up(ceil_div(rows, round_up(ceil_div(rows, tallest), 2)), 6));
}

/// Shares out ranges of blocks, or of the result's rows where the blocks are few.
template <class T>
void contract_in_parallel(const Contraction& whole, const T* left, const T* right, T* result,
                          const Executor& executor) {
  const std::size_t blocks_each = whole.is_interleaved() ? 16 : ceil_div(whole.blocks, 16);
  const std::size_t ranges = ceil_div(whole.blocks, blocks_each);
  const std::size_t rows_each =
      round_up(ceil_div(whole.rows, ceil_div(whole.is_interleaved() ? 2 : 8, ranges)), 12);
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
  const RightOperands<T> factors(steps, pass.given, pass.rows, false, executor);
  const auto take_tile = [&](std::size_t begin, std::size_t end) {
    const std::size_t rows = end - begin;
    Stations<T> room(steps, rows);
    const Rows<const T> from = at_full_width(inputs.from_row(begin), rows, room.at(at_input));
    room.pitches[at_input] = from.pitch;
    for (const Step& step : steps.all) {
      factors.multiply(step, step.forward(rows, room.pitches),
                       step.from == at_input ? from.data : room.at(step.from).data, room.at(step.to).data);
    }
    // The products' scattered stores are far slower in memory that is not yet cached.
    copy_rows(room.at(at_output), rows, outputs.from_row(begin), {pass.given[bias_place], 0, outputs.width});
  };
  executor.parallel_for(pass.rows, step_tile_rows(pass.shape, pass.rows), take_tile);
}

template <class T>
void run_steps(const Backward<T>& pass, const Executor& executor) {
  const Steps steps(pass.shape);
  const auto inputs = packed_rows(pass.given[input_place], pass.shape.inputs);
  const auto input_gradient = packed_rows(pass.gradients[input_place], pass.shape.inputs);
  const auto output_gradient = packed_rows(pass.output_gradient, pass.shape.outputs);
  const RightOperands<T> transposed(steps, pass.given, pass.rows, true, executor);
  // The slab's values lie above their gradients.
  const std::size_t slab = std::min<std::size_t>(pass.rows, 256);
  Stations<T> room(steps, 2 * slab);
  for (std::size_t first = 0; first < pass.rows; first += slab) {
    const auto take_tile = [&](std::size_t row, std::size_t end) {
      const std::size_t rows = end - row, below = slab + row;
      if (pass.wants_factors()) copy_rows(inputs.from_row(first + row), rows, room.at(at_input, row));
      copy_rows(output_gradient.from_row(first + row), rows, room.at(at_output, below));
      for (std::size_t i = steps.all.size(); i-- > 0;) {
        const Step& step = steps.all[i];
        if (step.to == at_hidden && pass.wants_factors()) {
          contract(step.forward(rows, room.pitches),
                   Operands<T>{room.at(at_input, row).data, pass.given[step.place],
                               room.at(at_hidden, row).data, 0, step.product.blocks});
        }
        if (step.from == at_input && input_gradient.data == nullptr) continue;
        transposed.multiply(step, step.backward(rows, room.pitches, steps.shares_source(i)),
                            room.at(step.to, below).data, room.at(step.from, below).data);
      }
      if (input_gradient.data != nullptr)
        copy_rows(room.at(at_input, below), rows, input_gradient.from_row(first + row));
    };
    const std::size_t slab_rows = std::min(slab, pass.rows - first);
    executor.parallel_for(slab_rows, step_tile_rows(pass.shape, slab_rows), take_tile);
    for (const Step& step : steps.all) {
      if (pass.gradients[step.place] == nullptr) continue;
      contract_in_parallel(step.factor_gradient(slab_rows, room.pitches, first > 0), room.at(step.from).data,
                           room.at(step.to, slab).data, pass.gradients[step.place], executor);
    }
  }
}

template void run_steps(const Forward<float>&, const Executor&);
template void run_steps(const Forward<double>&, const Executor&);
template void run_steps(const Backward<float>&, const Executor&);
template void run_steps(const Backward<double>&, const Executor&);

}  // namespace lanewise::butterfly
