#include "blocks/gpu_sort.hpp"

#include "blocks/gpu_arrays.hpp"

namespace lanewise::gpu {
namespace {

constexpr Program sort_kernels{
    "sort.cl",
#include "embedded/sort.cl.inc"
};
constexpr std::size_t sort_tile = group_size * sort_kernels.constant("PER_ITEM");
constexpr std::size_t digit_bits = sort_kernels.constant("DIGIT_BITS");

Sorted sort_by_digit(const Indices& keys, const Indices& order, std::size_t shift) {
  Device& device = keys.device();
  const std::size_t count = keys.size(), tiles = ceil_div(count, sort_tile);
  Indices places(device, tiles << digit_bits);
  device.launch(sort_kernels, "count_digits", {tiles}, keys, count, shift, places);
  scan(places);
  Sorted moved{{device, count}, {device, count}};
  device.launch(sort_kernels, "move_by_digit", {tiles}, keys, order, count, shift, places, moved.keys,
                moved.order);
  return moved;
}

}  // namespace

void scan(Indices& values) {
  Device& device = values.device();
  Indices totals(device, ceil_div(values.size(), sort_tile));
  device.launch(sort_kernels, "scan_tiles", {totals.size()}, values, values.size(), totals);
  if (totals.size() <= 1) return;
  scan(totals);
  device.launch(sort_kernels, "add_tile_offsets", items(values.size()), values, values.size(), totals);
}

Sorted sort(const Indices& keys, std::uint32_t highest_key) {
  Sorted sorted = sort_by_digit(keys, all_indices(keys.device(), keys.size()), 0);
  for (std::size_t shift = digit_bits; std::uint64_t{highest_key} >> shift != 0; shift += digit_bits) {
    sorted = sort_by_digit(sorted.keys, sorted.order, shift);
  }
  return sorted;
}

Indices starts_of(const Indices& sorted, std::size_t highest_key) {
  Indices starts(sorted.device(), highest_key + 1);
  sorted.device().launch(sort_kernels, "find_starts", items(starts.size()), sorted, sorted.size(),
                         highest_key, starts);
  return starts;
}

}  // namespace lanewise::gpu
