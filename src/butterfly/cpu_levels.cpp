// Butterflies on the CPU: tiles of rows go through all levels of each stack while they are in the cache.
#include "base/buffer.hpp"
#include "butterfly/levels.hpp"
#include "butterfly/passes.hpp"

namespace lanewise::butterfly {

/// Calls visit(pair, low, high) for the columns that a level joins.
template <class Visit>
void for_each_pair(std::size_t width, std::size_t level, const Visit& visit) {
  const auto walk = [&](auto gap) {
    for (std::size_t start = 0; start < width / 2; start += gap) {
      for (std::size_t i = 0; i < gap; ++i) visit(start + i, 2 * start + i, 2 * start + i + gap);
    }
  };
  // With a constant gap, the compiler vectorises the narrow levels too.
  if (level == 0) return walk(std::integral_constant<std::size_t, 1>());
  if (level == 1) return walk(std::integral_constant<std::size_t, 2>());
  walk(std::size_t{1} << level);
}

/// A layer's weights as the kernels take them: in place if they can be.
template <class T>
class LevelWeights {
 public:
  LevelWeights(const LayerShape& shape, const T* stored, bool transposed, const Executor& executor)
      : stacks(shape),
        width(std::max(stacks.width, least_level_width)),
        each(2 * width * std::countr_zero(width)),
        has_angles_(shape.kind == LayerKind::rotation),
        weights_(stored) {
    if (is_as_stored() && !transposed) return;
    prepared_.resize(stacks.count * each);
    weights_ = prepared_.data();
    if (width != stacks.width) {
      for (std::size_t i = 0; i < prepared_.size(); ++i) prepared_[i] = i / width % 2 == 0 ? 1 : 0;
    }
    for_each_level(executor, [&](std::size_t index, std::size_t level, std::size_t offset) {
      T* own = prepared_.data() + offset;
      if (has_angles_) return prepare_angles(stored + index * stacks.width / 2, level, transposed, own);
      const T* from = stored + index * 2 * stacks.width;
      std::copy_n(from, stacks.width, own);
      for_each_pair(stacks.width, level, [&](std::size_t, std::size_t low, std::size_t high) {
        own[width + low] = from[stacks.width + (transposed ? high : low)];
        own[width + high] = from[stacks.width + (transposed ? low : high)];
      });
    });
  }

  const T* of_stack(std::size_t stack) const { return weights_ + stack * each; }

  /// Adds up the parts, which are gradients of these weights, into the gradient of the stored ones.
  void collect(Matrix<T>& parts, T* gradient, const Executor& executor) const {
    for_each_level(executor, [&](std::size_t index, std::size_t level, std::size_t offset) {
      const Rows<T> sums{parts[0] + offset, 0, 2 * width};
      copy_rows<T>({sums.data + parts.columns(), parts.columns(), 2 * width}, parts.rows() - 1, sums, sums);
      if (!has_angles_)
        return copy_rows<T>({sums.data, width, width}, 2,
                            packed_rows(gradient + index * 2 * stacks.width, stacks.width));
      const T *own = weights_ + offset, *other = own + width, *by_own = sums.data, *by_other = by_own + width;
      T* by_angle = gradient + index * stacks.width / 2;
      for_each_pair(stacks.width, level, [&](std::size_t pair, std::size_t low, std::size_t high) {
        by_angle[pair] =
            own[low] * (by_other[high] - by_other[low]) - other[high] * (by_own[low] + by_own[high]);
      });
    });
  }

  const Stacks stacks;
  const std::size_t width, each;

 private:
  bool is_as_stored() const { return !has_angles_ && width == stacks.width; }

  template <class Body>
  void for_each_level(const Executor& executor, const Body& body) const {
    executor.parallel_for(stacks.count * stacks.levels, ceil_div(4096, width),
                          [&](std::size_t begin, std::size_t end) {
                            for (std::size_t index = begin; index < end; ++index) {
                              const std::size_t level = index % stacks.levels;
                              body(index, level, index / stacks.levels * each + level * 2 * width);
                            }
                          });
  }

  void prepare_angles(const T* angles, std::size_t level, bool transposed, T* own) const {
    const std::size_t pairs = stacks.width / 2, room = round_up(pairs, 16);
    Buffer<T> parts(3 * room);
    T *padded = parts.data(), *cosines = padded + room, *sines = cosines + room, *other = own + width;
    copy_rows<T>(packed_rows(angles, pairs), 1, packed_rows(padded, room));
    cosines_and_sines(padded, pairs, cosines, sines);
    const T sign = transposed ? -1 : 1;
    for_each_pair(stacks.width, level, [&](std::size_t pair, std::size_t low, std::size_t high) {
      own[low] = own[high] = cosines[pair];
      other[low] = -sign * sines[pair], other[high] = sign * sines[pair];
    });
  }

  bool has_angles_;
  const T* weights_;
  Buffer<T> prepared_;
};

/// Enough rows to pay for loading the weights, and few enough for the second-level cache.
template <class T>
std::size_t level_tile_rows(std::size_t width, std::size_t tiles) {
  return std::clamp<std::size_t>((std::size_t{256} << 10) / (tiles * width * sizeof(T)), 4, 16);
}

/// describe(tile, stack, row) says what each tile reads and writes.
template <class T, class Describe>
void forward_tiles(const LevelWeights<T>& weights, std::size_t rows, bool descending,
                   const Executor& executor, const Describe& describe) {
  const std::size_t tile_rows = std::min(rows, level_tile_rows<T>(weights.width, 1));
  const std::size_t tiles_each =
      ceil_div(std::size_t{1} << 17, tile_rows * weights.each * weights.stacks.count);
  executor.parallel_for(rows, tile_rows * tiles_each, [&](std::size_t begin, std::size_t end) {
    Buffer<T> scratch(tile_rows * scratch_pitch<T>(weights.width));
    for (std::size_t row = begin; row < end; row += tile_rows) {
      for (std::size_t stack = 0; stack < weights.stacks.count; ++stack) {
        LevelTile<T> tile{weights.of_stack(stack), weights.width, descending, std::min(tile_rows, end - row),
                          scratch.data()};
        describe(tile, stack, row);
        levels_forward(tile);
      }
    }
  });
}

template <class T>
Rows<T> stack_columns(Rows<T> rows, const Stacks& stacks, std::size_t stack) {
  return rows.columns(stack * stacks.width, stacks.width);
}

/// The stacks' shares of the input's gradient add up.
template <class T>
void aim_at_input_gradient(LevelTile<T>& tile, const Backward<T>& pass, std::size_t stack, std::size_t row) {
  tile.result = packed_rows(pass.gradients[input_place], pass.shape.inputs).from_row(row);
  if (stack > 0) tile.addend = tile.result;
}

template <class T>
void run_levels(const Forward<T>& pass, const Executor& executor) {
  const LevelWeights<T> weights(pass.shape, pass.given[0], false, executor);
  const Rows<const T> bias{pass.given[bias_place], 0, pass.shape.outputs};
  forward_tiles(weights, pass.rows, pass.shape.descending, executor,
                [&](LevelTile<T>& tile, std::size_t stack, std::size_t row) {
                  tile.input = packed_rows(pass.given[input_place], pass.shape.inputs).from_row(row);
                  tile.result = stack_columns(packed_rows(pass.outputs, pass.shape.outputs).from_row(row),
                                              weights.stacks, stack);
                  tile.addend = stack_columns(bias, weights.stacks, stack);
                });
}

template <class T>
void run_levels(const Backward<T>& pass, const Executor& executor) {
  const LevelWeights<T> weights(pass.shape, pass.given[0], !pass.wants_factors(), executor);
  const auto output_gradient = [&](std::size_t stack, std::size_t row) {
    return stack_columns(packed_rows(pass.output_gradient, pass.shape.outputs).from_row(row), weights.stacks,
                         stack);
  };
  if (!pass.wants_factors()) {
    return forward_tiles(weights, pass.rows, !pass.shape.descending, executor,
                         [&](LevelTile<T>& tile, std::size_t stack, std::size_t row) {
                           tile.input = output_gradient(stack, row);
                           aim_at_input_gradient(tile, pass, stack, row);
                         });
  }
  // Each part of the rows has sums of its own. The parts follow from the shape, and never from the threads.
  const std::size_t size = weights.stacks.count * weights.each;
  const std::size_t most_parts = std::clamp<std::size_t>((std::size_t{1} << 22) / size, 2, 64);
  const std::size_t part_rows = round_up(ceil_div(pass.rows, most_parts), 32);
  const std::size_t tiles = backward_scratch_tiles(std::countr_zero(weights.width));
  const std::size_t tile_rows = std::min(pass.rows, level_tile_rows<T>(weights.width, 2));
  Matrix<T> parts(ceil_div(pass.rows, part_rows), size);
  executor.parallel_for(pass.rows, part_rows, [&](std::size_t begin, std::size_t end) {
    Buffer<T> scratch(tiles * tile_rows * scratch_pitch<T>(weights.width));
    T* sums = parts[begin / part_rows];
    std::fill_n(sums, size, T{0});
    for (std::size_t row = begin; row < end; row += tile_rows) {
      for (std::size_t stack = 0; stack < weights.stacks.count; ++stack) {
        LevelTile<T> tile{weights.of_stack(stack), weights.width, pass.shape.descending,
                          std::min(tile_rows, end - row), scratch.data()};
        tile.input = packed_rows(pass.given[input_place], pass.shape.inputs).from_row(row);
        aim_at_input_gradient(tile, pass, stack, row);
        tile.output_gradient = output_gradient(stack, row);
        tile.weight_gradient = sums + stack * weights.each;
        levels_backward(tile);
      }
    }
  });
  weights.collect(parts, pass.gradients[0], executor);
}

template void run_levels(const Forward<float>&, const Executor&);
template void run_levels(const Forward<double>&, const Executor&);
template void run_levels(const Backward<float>&, const Executor&);
template void run_levels(const Backward<double>&, const Executor&);

}  // namespace lanewise::butterfly
