#include <fmt/core.h>

#include <cmath>

#include "base/buffer.hpp"
#include "base/view.hpp"
#include "blocks/check.hpp"
#include "butterfly/passes.hpp"
#include "gpu/choose.hpp"

namespace lanewise {
namespace butterfly {
namespace {

/// In place if they are of that type, and lie row after row.
template <class T>
const T* packed_as(const MatrixView& view, Buffer<T>& room, const Executor& executor) {
  const auto* same = std::get_if<const T*>(&view.data);
  if (same != nullptr && view.column_stride == 1 && view.row_stride == view.columns) return *same;
  room.resize(view.rows * view.columns);
  executor.parallel_for(view.rows, ceil_div(1 << 16, view.columns), [&](std::size_t begin, std::size_t end) {
    std::vector<double> values(view.columns);
    for (std::size_t row = begin; row < end; ++row) {
      read_row(view, row, values.data());
      std::ranges::copy(values, room.data() + row * view.columns);
    }
  });
  return room.data();
}

template <class T>
void apply_as(const Butterfly& layer, const LayerShape& shape, const MatrixView& rows, T* outputs,
              Executor& executor) {
  Buffer<T> weights, inputs;
  const auto view_of = [](const auto& all) { return MatrixView{all.data(), 1, all.size()}; };
  Forward<T> pass{shape, rows.rows,
                  split_weights(shape, packed_as(std::visit(view_of, layer.weights), weights, executor)),
                  outputs};
  pass.given[input_place] = packed_as(rows, inputs, executor);
  executor.timed("apply", [&] {
    run(pass, executor);
    Trace::count(
        {2.0 * static_cast<double>(pass.rows * work_per_row(shape)),
         static_cast<double>(sizeof(T) * (pass.rows * (shape.inputs + shape.outputs) + count_weights(shape))),
         sizeof(T) == 8});
  });
}

template <class T>
Report apply_layer(const Butterfly& layer, const MatrixView& rows, std::span<T> outputs,
                   const Context& context) {
  const LayerShape shape = checked_shape(layer);
  if (rows.columns != shape.inputs) {
    throw InputError(fmt::format("apply: the rows have {} values, but this is a {}{}", rows.columns,
                                 describe(shape), rows.rows == shape.inputs ? "; transpose them" : ""));
  }
  if (outputs.size() != rows.rows * shape.outputs)
    throw InputError(fmt::format("apply: the outputs need room for {} values, not {}",
                                 rows.rows * shape.outputs, outputs.size()));
  if (rows.rows > 0) check_matrix(rows, "apply", Executor(context));
  Report report;
  // The copies to a device take longer than the CPU's whole pass, so "auto" stays here.
  gpu::run_on_device(context, false, [&](Executor& executor) {
    if (std::is_same_v<T, double> && executor.device() != nullptr) {
      Buffer<float> narrow(outputs.size());
      apply_as(layer, shape, rows, narrow.data(), executor);
      std::ranges::copy(narrow, outputs.begin());
      executor.note("The device computed in float32.");
    } else {
      apply_as(layer, shape, rows, outputs.data(), executor);
    }
    report = executor.report();
  });
  return report;
}

}  // namespace
}  // namespace butterfly

Report apply_butterfly(const Butterfly& layer, const MatrixView& rows, std::span<float> outputs,
                       const Context& context) {
  return butterfly::apply_layer(layer, rows, outputs, context);
}

Report apply_butterfly(const Butterfly& layer, const MatrixView& rows, std::span<double> outputs,
                       const Context& context) {
  return butterfly::apply_layer(layer, rows, outputs, context);
}

}  // namespace lanewise
