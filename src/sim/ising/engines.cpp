// Sweeps over packed spins, on the CPU and on a device.
#include "gpu/array.hpp"
#include "sim/ising/ising.hpp"
#include "sim/kernel_words.hpp"

namespace lanewise::sim {
namespace {

#include "sim/ising/ising.cl"

constexpr gpu::Program ising_kernels{
    "ising.cl",
#include "embedded/ising/ising.cl.inc"
};

class CpuIsing : public Engine {
 public:
  explicit CpuIsing(Ising& model)
      : model_(model), rows_(model.spins.rows()), row_spins_(model.spins.columns() / 2) {
    colours_.fill({rows_, ceil_div(row_spins_, 64), 0});
    for (int count = 0; count < 5; ++count) {
      const auto chance = static_cast<ulong>(
          std::min(std::round(std::ldexp(model.chance(count), CHANCE_BITS)), std::ldexp(1, CHANCE_BITS) - 1));
      for (int bit = 0; bit < CHANCE_BITS; ++bit)
        chances_[5 * bit + count] = 0 - (chance >> (CHANCE_BITS - 1 - bit) & 1);
    }
  }

  void load(std::size_t /*step*/, const Executor& executor) override {
    for_each_word(executor, [](ulong& word, std::int8_t* spins, std::size_t count) {
      word = 0;
      for (std::size_t bit = 0; bit < count; ++bit) word |= ulong{spins[2 * bit] > 0} << bit;
    });
  }

  void store(const Executor& executor) override {
    for_each_word(executor, [](ulong word, std::int8_t* spins, std::size_t count) {
      for (std::size_t bit = 0; bit < count; ++bit)
        spins[2 * bit] = static_cast<std::int8_t>((word >> bit & 1) * 2 - 1);
    });
  }

  void advance(std::size_t step, std::size_t count, const Executor& executor) override {
    for (std::size_t turn = 2 * step; turn < 2 * (step + count); ++turn) {
      Matrix<ulong>& own = colours_[turn % 2];
      executor.parallel_for_to_end(rows_, ceil_div(1024, own.columns()),
                                   [&, key = model_.random.bits(turn)](std::size_t begin, std::size_t end) {
                                     for (std::size_t row = begin; row < end; ++row) {
                                       for (std::size_t at = 0; at < own.columns(); ++at)
                                         own[row][at] =
                                             updated_word(colours_[1 - turn % 2][0], turn % 2, row, at, rows_,
                                                          row_spins_, chances_.data(), key);
                                     }
                                   });
    }
  }

 protected:
  Ising& model_;
  std::size_t rows_, row_spins_;
  std::array<Matrix<ulong>, 2> colours_;
  std::array<ulong, 5 * CHANCE_BITS> chances_{};

 private:
  /// visit(word, its first spin, how many it has); they are every second one.
  template <class Visit>
  void for_each_word(const Executor& executor, const Visit& visit) {
    executor.parallel_for_to_end(
        rows_, ceil_div(1 << 16, row_spins_), [&](std::size_t begin, std::size_t end) {
          for (std::size_t row = begin; row < end; ++row) {
            for (std::size_t at = 0; 64 * at < row_spins_; ++at) {
              for (const std::size_t colour : {0, 1})
                visit(colours_[colour][row][at], model_.spins[row] + 128 * at + (row + colour) % 2,
                      std::min<std::size_t>(64, row_spins_ - 64 * at));
            }
          }
        });
  }
};

/// The CPU packs and unpacks.
class DeviceIsing : public CpuIsing {
 public:
  DeviceIsing(Ising& model, gpu::Device& device)
      : CpuIsing(model),
        device_(device),
        own_{{{device, colours_[0]}, {device, colours_[1]}}},
        own_chances_(device, chances_) {}

  void load(std::size_t step, const Executor& executor) override {
    CpuIsing::load(step, executor);
    for (const std::size_t colour : {0, 1}) own_[colour].write(colours_[colour].values());
  }

  void store(const Executor& executor) override {
    for (const std::size_t colour : {0, 1}) own_[colour].read_into(colours_[colour].values());
    CpuIsing::store(executor);
  }

  void advance(std::size_t step, std::size_t count, const Executor& /*executor*/) override {
    for (std::size_t turn = 2 * step; turn < 2 * (step + count); ++turn) {
      device_.launch(ising_kernels, "update_colour", gpu::items(own_[0].size()), own_[1 - turn % 2], turn % 2,
                     rows_, row_spins_, own_chances_, model_.random.bits(turn), own_[turn % 2]);
    }
    device_.driver().finish();
  }

 private:
  gpu::Device& device_;
  std::array<gpu::Array<ulong>, 2> own_;
  gpu::Array<ulong> own_chances_;
};

}  // namespace

std::unique_ptr<Engine> Ising::make_engine(gpu::Device* device) {
  return device != nullptr ? std::make_unique<DeviceIsing>(*this, *device)
                           : std::make_unique<CpuIsing>(*this);
}

}  // namespace lanewise::sim
