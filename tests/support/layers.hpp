// Layers as docs/butterfly.md defines them, in plain loops, and the check of a tuned pass against them.
#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "butterfly/passes.hpp"
#include "support/data.hpp"

namespace lanewise::test {

using Numbers = std::vector<double>;

inline Numbers plain_levels(const LayerShape& shape, const double* weights, Numbers x) {
  const butterfly::Stacks stacks(shape);
  const std::size_t width = stacks.width;
  Numbers outputs;
  x.resize(width);
  for (std::size_t stack = 0; stack < stacks.count; ++stack) {
    Numbers values = x, next = x;
    for (std::size_t step = 0; step < stacks.levels; ++step, values = next) {
      const std::size_t level = shape.descending ? stacks.levels - 1 - step : step, gap = 1UL << level;
      const std::size_t factor = stack * stacks.levels + level;
      for (std::size_t i = 0, pair = 0; i < width; ++i) {
        if (shape.kind == LayerKind::butterfly) {
          next[i] = weights[2 * factor * width + i] * values[i] +
                    weights[(2 * factor + 1) * width + i] * values[i ^ gap];
        } else if ((i & gap) == 0) {
          const double angle = weights[factor * width / 2 + pair++];
          next[i] = std::cos(angle) * values[i] - std::sin(angle) * values[i + gap];
          next[i + gap] = std::sin(angle) * values[i] + std::cos(angle) * values[i + gap];
        }
      }
    }
    outputs.insert(outputs.end(), values.begin(), values.end());
  }
  outputs.resize(shape.outputs);
  return outputs;
}

/// The matrix's value in one place, for the kinds without levels.
inline double plain_cell(const LayerShape& shape, const butterfly::Arrays<const double>& factors,
                         std::size_t out, std::size_t in) {
  if (shape.kind == LayerKind::dense) return factors[0][in * shape.outputs + out];
  if (const std::size_t b = shape.block; shape.kind == LayerKind::monarch)
    return factors[0][in * b + out % b] *
           factors[1][(out / b * ceil_div(shape.inputs, b) + in / b) * b + out % b];
  double cell = 0;
  for (std::size_t r = 0; r < shape.rank; ++r)
    cell += factors[1][in * shape.rank + r] * factors[2][r * shape.outputs + out];
  if (shape.kind == LayerKind::lowrank) return cell;
  const butterfly::PixelBlocks blocks(shape);
  const std::size_t block = out / blocks.outputs, flip = block ^ (in / blocks.inputs);
  if (std::popcount(flip) > 1) return cell;
  return cell +
         factors[0][((block * blocks.slots + std::bit_width(flip)) * blocks.inputs + in % blocks.inputs) *
                        blocks.outputs +
                    out % blocks.outputs];
}

inline Numbers plain_layer(const LayerShape& shape, const Numbers& weights, const Numbers& rows) {
  const auto factors = butterfly::split_weights(shape, weights.data());
  const std::size_t count = rows.size() / shape.inputs;
  Numbers outputs(count * shape.outputs);
  for (std::size_t row = 0; row < count && butterfly::has_levels(shape.kind); ++row) {
    std::ranges::copy(
        plain_levels(shape, factors[0],
                     {rows.data() + row * shape.inputs, rows.data() + (row + 1) * shape.inputs}),
        outputs.data() + row * shape.outputs);
  }
  for (std::size_t out = 0; out < shape.outputs; ++out) {
    for (std::size_t in = 0; in < shape.inputs && !butterfly::has_levels(shape.kind); ++in) {
      const double cell = plain_cell(shape, factors, out, in);
      for (std::size_t row = 0; row < count; ++row)
        outputs[row * shape.outputs + out] += cell * rows[row * shape.inputs + in];
    }
    for (std::size_t row = 0; row < count && shape.bias; ++row)
      outputs[row * shape.outputs + out] += factors[butterfly::bias_place][out];
  }
  return outputs;
}

/// Float32 holds them exactly.
inline Numbers normal_numbers(std::size_t count, std::uint64_t seed) {
  const Matrix<float> values = normal_rows(1, count, seed, 0.7);
  return {values.values().begin(), values.values().end()};
}

template <class A, class B>
double relative_distance(const std::vector<A>& found, const std::vector<B>& wanted) {
  const Numbers zeros(wanted.size());
  return std::sqrt(squared_distance(found.data(), wanted.data(), wanted.size()) /
                   squared_distance(zeros.data(), wanted.data(), wanted.size()));
}

/// One layer's passes on seeded numbers. Results start as NaN, so that a value left unwritten shows.
template <class T>
struct LayerTrial {
  LayerShape shape;
  std::size_t rows;
  Numbers weights = normal_numbers(butterfly::count_weights(shape), 1),
          inputs = normal_numbers(rows * shape.inputs, 2);
  Numbers pull = normal_numbers(rows * shape.outputs, 3);
  std::vector<T> outputs = {}, by_weight = {}, by_input = {};

  void run(const Executor& executor, bool wants_weights = true, bool wants_inputs = true) {
    const std::vector<T> w(weights.begin(), weights.end()), x(inputs.begin(), inputs.end()),
        g(pull.begin(), pull.end());
    outputs.assign(g.size(), NAN), by_weight.assign(w.size(), NAN), by_input.assign(x.size(), NAN);
    auto given = butterfly::split_weights(shape, w.data());
    given[butterfly::input_place] = x.data();
    butterfly::run(butterfly::Forward<T>{shape, rows, given, outputs.data()}, executor);
    auto gradients =
        wants_weights ? butterfly::split_weights(shape, by_weight.data()) : butterfly::Arrays<T>{};
    if (wants_inputs) gradients[butterfly::input_place] = by_input.data();
    if (!wants_weights) given[butterfly::input_place] = nullptr;
    butterfly::run(butterfly::Backward<T>{shape, rows, given, g.data(), gradients}, executor);
  }

  /// A gradient against the plain layer's central difference, along a random direction within some values.
  void expect_slope(Numbers& values, const std::vector<T>& gradient, std::size_t first, std::size_t count,
                    double tolerance) {
    constexpr double step = 1e-6;
    const Numbers direction = normal_numbers(count, 4), start = values;
    double slope = 0, found = 0, squares = 0;
    for (const double sign : {-1, 1}) {
      for (std::size_t i = 0; i < count; ++i) values[first + i] += sign * step * direction[i];
      const Numbers moved = plain_layer(shape, weights, inputs);
      for (std::size_t i = 0; i < moved.size(); ++i)
        slope += sign * (moved[i] - outputs[i]) * pull[i] / (2 * step);
      values = start;
    }
    for (std::size_t i = 0; i < count; ++i)
      found += gradient[first + i] * direction[i], squares += std::pow(gradient[first + i], 2);
    EXPECT_NEAR(found, slope, tolerance * std::sqrt(squares)) << "values from " << first;
  }
};

template <class T>
void expect_plain_results(const LayerShape& given, std::size_t rows, const Executor& executor) {
  const LayerShape shape = butterfly::completed(given);
  SCOPED_TRACE(butterfly::describe(shape) + ", rows " + std::to_string(rows));
  const double tolerance = sizeof(T) == 4 ? 2e-6 : 1e-14, slope_tolerance = sizeof(T) == 4 ? 2e-5 : 1e-7;
  LayerTrial<T> trial{shape, rows};
  trial.run(executor);
  EXPECT_LT(relative_distance(trial.outputs, plain_layer(shape, trial.weights, trial.inputs)), tolerance);
  trial.expect_slope(trial.inputs, trial.by_input, 0, trial.inputs.size(), slope_tolerance);
  std::size_t first = 0;
  for (const butterfly::Factor& factor : butterfly::factors_of(shape)) {
    trial.expect_slope(trial.weights, trial.by_weight, first, factor.size(), slope_tolerance);
    first += factor.size();
  }
  LayerTrial<T> partial = trial;
  partial.run(executor, false, true);
  EXPECT_LT(relative_distance(partial.by_input, trial.by_input), tolerance);
  partial.run(executor, true, false);
  EXPECT_EQ(partial.by_weight, trial.by_weight);
}

/// Every kind, in both orders where it has them.
inline std::vector<LayerShape> layers_of(std::size_t inputs, std::size_t outputs) {
  return {{LayerKind::butterfly, inputs, outputs, 0, 0, false, true},
          {LayerKind::butterfly, inputs, outputs, 0, 0, true},
          {LayerKind::rotation, inputs, outputs},
          {LayerKind::rotation, inputs, outputs, 0, 0, true, true},
          {LayerKind::monarch, inputs, outputs, 0, 0, false, true},
          {LayerKind::pixelfly, inputs, outputs, 0, 0, false, true},
          {LayerKind::lowrank, inputs, outputs},
          {LayerKind::dense, inputs, outputs, 0, 0, false, true}};
}

}  // namespace lanewise::test
