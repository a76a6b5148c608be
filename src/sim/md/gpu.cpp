// A step reads back one word, which says whether the lists still hold.
#include "blocks/gpu_arrays.hpp"
#include "blocks/gpu_sort.hpp"
#include "sim/md/md.hpp"

namespace lanewise::sim {
namespace {

constexpr gpu::Program md_kernels{
    "md.cl",
#include "embedded/md/md.cl.inc"
};

class DeviceMd : public Engine {
 public:
  DeviceMd(Md& model, gpu::Device& device)
      : model_(model),
        device_(device),
        count_(model.count()),
        rules_(device, as_words(std::span(&model.rules, 1))),
        places_(device, count_, 4),
        anchors_(device, count_, 4),
        sizes_(device, count_),
        lists_(device, 0, count_),
        alarms_(device, 1),
        velocities_(device, count_, 4),
        forces_(device, count_, 4) {}

  void load(std::size_t /*step*/, const Executor& /*executor*/) override {
    std::vector<uint4> places;
    std::vector<float4> velocities;
    for (const uint4 anchor : model_.anchors)
      places.push_back(model_.place(anchor.w)), velocities.push_back(model_.velocity(anchor.w));
    places_.write(as_words(std::span(places))), velocities_.write(as_words<float>(std::span(velocities)));
    anchors_.write(as_words(std::span(model_.anchors)));
    make_lists(anchors_);
    sum_all(0);
  }

  void store(const Executor& /*executor*/) override {
    std::vector<uint4> places(count_);
    std::vector<float4> velocities(count_);
    places_.read_into(as_words(std::span(places))),
        velocities_.read_into(as_words<float>(std::span(velocities)));
    anchors_.read_into(as_words(std::span(model_.anchors)));
    model_.take(places, velocities);
  }

  void advance(std::size_t step, std::size_t count, const Executor& /*executor*/) override {
    for (std::size_t now = step; now < step + count; ++now) {
      device_.launch(md_kernels, "move_atoms", gpu::items(count_), places_, velocities_, forces_, anchors_,
                     count_, rules_, model_.random.bits(now), alarms_);
      const uint alarms = alarms_.read()[0][0];
      if ((alarms & IS_TOO_FAST) != 0) throw Md::too_fast(now + 1);
      if (alarms != 0) make_lists(places_);
      sum_all(model_.rules.dt / 2);
    }
    device_.driver().finish();
  }

 private:
  /// Sorts the atoms by these places, which become the anchors. It clears the alarms.
  void make_lists(const gpu::Indices& by) {
    const std::size_t cells = std::size_t{model_.rules.cells_x} * model_.rules.cells_y * model_.rules.cells_z;
    gpu::Indices own_cells(device_, count_);
    device_.launch(md_kernels, "find_cells", gpu::items(count_), by, count_, rules_, own_cells);
    const gpu::Sorted sorted = gpu::sort(own_cells, cells - 1);
    const gpu::Indices starts = gpu::starts_of(sorted.keys, cells);
    anchors_ = gpu::take_rows(by, sorted.order);
    places_ = gpu::take_rows(places_, sorted.order), velocities_ = gpu::take_rows(velocities_, sorted.order);
    for (;;) {
      alarms_.write(std::array{0U});
      device_.launch(md_kernels, "list_neighbors", gpu::items(count_), anchors_, count_, starts, rules_,
                     lists_.rows(), lists_, sizes_, alarms_);
      const std::size_t longest = alarms_.read()[0][0];
      if (longest == 0) return;
      lists_ = {};
      lists_ = {device_, longest + longest / 4, count_};
    }
  }

  void sum_all(float kick) {
    device_.launch(md_kernels, "sum_forces", gpu::items(count_), places_, count_, lists_, sizes_, rules_,
                   kick, forces_, velocities_);
  }

  Md& model_;
  gpu::Device& device_;
  std::size_t count_;
  gpu::Indices rules_, places_, anchors_, sizes_, lists_, alarms_;
  gpu::Floats velocities_, forces_;
};

}  // namespace

std::unique_ptr<Engine> device_engine(Md& model, gpu::Device& device) {
  return std::make_unique<DeviceMd>(model, device);
}

}  // namespace lanewise::sim
