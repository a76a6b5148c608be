#include "blocks/gpu_arrays.hpp"
#include "blocks/gpu_sort.hpp"
#include "sim/gravity/gravity.hpp"

namespace lanewise::sim {
namespace {

constexpr gpu::Program narrow_gravity{
    "gravity.cl",
#include "embedded/gravity/gravity.cl.inc"
};
constexpr gpu::Program wide_gravity{"gravity.cl in float64", "#define WIDE\n"
#include "embedded/gravity/gravity.cl.inc"
};

template <class T>
class DeviceGravity : public Engine {
  static constexpr gpu::Program kernels = sizeof(T) == 8 ? wide_gravity : narrow_gravity;
  static constexpr std::size_t potential_plane = kernels.constant("POTENTIAL"),
                               for_kick = kernels.constant("FOR_KICK");

 public:
  DeviceGravity(Gravity<T>& model, gpu::Device& device)
      : model_(model),
        device_(device),
        count_(model.count()),
        motion_(device, potential_plane + 1, count_),
        bodies_(device, count_, 4),
        laws_(device, as_words<T>(std::span(&model.laws, 1))),
        places_(device, count_, 4),
        lost_(device, 1) {
    if (sizeof(T) == 8) device.require_float64("gravity, unless precision = \"float32\",");
    motion_.write(model.shares, kernels.constant("MASS") * count_);
  }

  void load(std::size_t /*step*/, const Executor& /*executor*/) override {
    motion_.write(model_.motion.values());
    lost_.write(std::array{0U});
    add_up_all(0, 0);
  }

  void store(const Executor& /*executor*/) override { motion_.read_into(model_.motion.values()); }

  void measure(const Executor& /*executor*/) override {
    add_up_all(kernels.constant("FOR_POTENTIAL"), 0);
    std::copy_n(motion_.read()[potential_plane], count_, model_.potentials.begin());
  }

  void advance(std::size_t step, std::size_t count, const Executor& /*executor*/) override {
    for (std::size_t left = count; left > 0; --left) add_up_all(for_kick, left);
    if (const std::uint32_t left = lost_.read()[0][0]; left > 0)
      throw model_.overflow(step + count - left + 1);
  }

 private:
  void add_up_all(std::size_t purpose, std::size_t steps_left) {
    device_.launch(kernels, "place_bodies", gpu::items(count_), motion_, count_, laws_,
                   unsigned{purpose == for_kick}, bodies_, places_);
    const gpu::Indices order = model_.uses_tree ? hilbert_order() : gpu::all_indices(device_, count_);
    const gpu::Array<T> sums = model_.uses_tree ? walk_tree(order) : sum_directly(purpose);
    device_.launch(kernels, "finish_bodies", gpu::items(count_), sums, count_, sums.rows(), order, laws_,
                   purpose, steps_left, motion_, lost_);
  }

  gpu::Array<T> sum_directly(std::size_t purpose) {
    const std::size_t groups = gpu::items(ceil_div(count_, TARGETS)).count;
    const std::size_t parts =
        std::min(ceil_div(32 * device_.compute_units(), groups), gpu::items(count_).count);
    gpu::Array<T> sums(device_, parts, 4 * count_);
    device_.launch(kernels, "sum_directly", {groups * parts}, bodies_, count_, parts, laws_, purpose, sums);
    return sums;
  }

  gpu::Array<T> walk_tree(const gpu::Indices& order) {
    gpu::Array<T> sorted(device_, count_, 4),
        nodes(device_, model_.node_room(), sizeof(typename GravityKernels<T>::Node) / sizeof(T));
    device_.launch(kernels, "take_bodies", gpu::items(count_), bodies_, order, count_, sorted);
    const std::size_t leaves = model_.leaves();
    for (std::size_t depth = leaves + 1; depth-- > 0;)
      device_.launch(kernels, "make_nodes", gpu::items(model_.nodes_at(depth)), sorted, count_, depth, leaves,
                     laws_, nodes);
    const std::size_t most_parts = std::min<std::size_t>(32, (std::size_t{1} << 25) / count_);
    std::size_t part_depth = 0;
    while (part_depth < leaves && model_.nodes_at(part_depth + 1) <= most_parts) ++part_depth;
    gpu::Array<T> sums(device_, model_.nodes_at(part_depth), 4 * count_);
    device_.launch(kernels, "walk_tree", {gpu::items(count_).count * sums.rows()}, sorted, count_, nodes,
                   leaves, part_depth, sums.rows(), laws_, sums);
    return sums;
  }

  gpu::Indices hilbert_order() {
    const gpu::Floats low = gpu::reduce(places_, gpu::Reduction::min),
                      high = gpu::reduce(places_, gpu::Reduction::max);
    gpu::Indices low_keys(device_, count_), high_keys(device_, count_);
    device_.launch(kernels, "find_keys", gpu::items(count_), bodies_, count_, low, high, low_keys, high_keys);
    const gpu::Indices by_low = gpu::sort(low_keys, UINT32_MAX).order;
    return gpu::take_rows(
        by_low, gpu::sort(gpu::take_rows(high_keys, by_low), (1U << (3 * KEY_BITS - 32)) - 1).order);
  }

  Gravity<T>& model_;
  gpu::Device& device_;
  std::size_t count_;
  gpu::Array<T> motion_, bodies_, laws_;
  gpu::Floats places_;
  gpu::Indices lost_;
};

}  // namespace

template <class T>
std::unique_ptr<Engine> device_engine(Gravity<T>& model, gpu::Device& device) {
  return std::make_unique<DeviceGravity<T>>(model, device);
}
template std::unique_ptr<Engine> device_engine(Gravity<float>&, gpu::Device&);
template std::unique_ptr<Engine> device_engine(Gravity<double>&, gpu::Device&);

}  // namespace lanewise::sim
