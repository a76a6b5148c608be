#include <atomic>

#include "sim/md/md.hpp"

namespace lanewise::sim {
namespace {

class CpuMd : public Engine {
 public:
  explicit CpuMd(Md& model)
      : model_(model),
        count_(model.count()),
        places_(round_up(count_, 4)),
        velocities_(places_.size()),
        forces_(places_.size()),
        lists_(ceil_div(count_, grain)) {
    for (Buffer<float4>* values : {&velocities_, &forces_}) std::ranges::fill(*values, float4{});
  }

  void load(std::size_t /*step*/, const Executor& executor) override {
    anchors_.sort(model_.anchors, model_.rules);
    places_ = anchors_.places;
    for (std::size_t i = 0; i < count_; ++i)
      places_[i] = model_.place(places_[i].w), velocities_[i] = model_.velocity(places_[i].w);
    sum_all(true, 0, executor);
  }

  void store(const Executor& /*executor*/) override {
    model_.take(places_, velocities_);
    std::copy_n(anchors_.places.begin(), count_, model_.anchors.begin());
  }

  void advance(std::size_t step, std::size_t count, const Executor& executor) override {
    for (std::size_t now = step; now < step + count; ++now) {
      std::atomic<uint> alarms = 0;
      executor.parallel_for_to_end(count_, 8 * grain, [&](std::size_t begin, std::size_t end) {
        alarms |= move_atoms(range(begin, end), model_.rules, model_.random.bits(now));
      });
      if ((alarms & IS_TOO_FAST) != 0) throw Md::too_fast(now + 1);
      if (alarms != 0) sort_atoms();
      sum_all(alarms != 0, model_.rules.dt / 2, executor);
    }
  }

 private:
  static constexpr std::size_t grain = 256;

  AtomRange range(std::size_t begin, std::size_t end) {
    return {places_.data(), velocities_.data(), forces_.data(), anchors_.places.data(), begin, end};
  }

  /// The forces are spent by now, so their room takes the velocities.
  void sort_atoms() {
    const std::vector<uint> order = anchors_.sort(std::span(places_).first(count_), model_.rules);
    std::ranges::copy(anchors_.places, places_.begin());
    for (std::size_t i = 0; i < count_; ++i) forces_[i] = velocities_[order[i]];
    std::swap(forces_, velocities_);
  }

  void sum_all(bool lists_anew, float kick, const Executor& executor) {
    executor.parallel_for_to_end(count_, grain, [&](std::size_t begin, std::size_t end) {
      if (lists_anew) list_near(anchors_, model_.rules, begin, end, lists_[begin / grain]);
      sum_forces(range(begin, end), model_.rules, lists_[begin / grain], kick);
    });
  }

  Md& model_;
  std::size_t count_;
  Buffer<uint4> places_;
  Buffer<float4> velocities_, forces_;
  Cells anchors_;
  std::vector<NearLists> lists_;
};

}  // namespace

std::unique_ptr<Engine> cpu_engine(Md& model) { return std::make_unique<CpuMd>(model); }

}  // namespace lanewise::sim
