#include "blocks/gpu_arrays.hpp"

#include <bit>

namespace lanewise::gpu {
namespace {

constexpr Program array_kernels{
    "arrays.cl",
#include "embedded/arrays.cl.inc"
};
constexpr Program reduce_kernels{
    "reduce.cl",
#include "embedded/reduce.cl.inc"
};

}  // namespace

template <class T>
Array<T> filled(Device& device, std::size_t rows, std::size_t columns, T value) {
  Array<T> values(device, rows, columns);
  device.launch(array_kernels, "fill", items(values.size()), values, values.size(),
                std::bit_cast<std::uint32_t>(value));
  return values;
}
template Floats filled(Device&, std::size_t, std::size_t, float);
template Indices filled(Device&, std::size_t, std::size_t, std::uint32_t);

template <class T>
Array<T> take_rows(const Array<T>& matrix, const Indices& rows) {
  Array<T> taken(matrix.device(), rows.size(), matrix.columns());
  matrix.device().launch(array_kernels, "take_rows", items(taken.size()), matrix, matrix.columns(), rows,
                         taken.size(), taken);
  return taken;
}
template Floats take_rows(const Floats&, const Indices&);
template Indices take_rows(const Indices&, const Indices&);

Indices all_indices(Device& device, std::size_t count) {
  Indices indices(device, count);
  device.launch(array_kernels, "count_up", items(count), indices, count);
  return indices;
}

Indices inverse(const Indices& order) {
  Indices places(order.device(), order.size());
  order.device().launch(array_kernels, "invert", items(order.size()), order, order.size(), places);
  return places;
}

Floats reduce(const Floats& values, Reduction reduction) {
  if (group_size % values.columns() != 0) throw std::logic_error("reduce: the columns must divide a group");
  const std::size_t groups =
      std::max<std::size_t>(ceil_div(values.size(), group_size * reduce_kernels.constant("PER_ITEM")), 1);
  Floats parts(values.device(), groups, values.columns());
  values.device().launch(reduce_kernels, "reduce", {groups}, values, values.size(), values.columns(),
                         static_cast<unsigned>(reduction), parts);
  return groups == 1 ? std::move(parts) : reduce(parts, reduction);
}

}  // namespace lanewise::gpu
