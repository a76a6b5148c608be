// EP: Gaussian pairs by the polar method.
#include <fmt/core.h>

#include "npb/benchmark.hpp"
#include "npb/device.hpp"
#include "npb/draws.hpp"
#include "npb/kernels.hpp"

namespace lanewise::npb {
namespace {

constexpr std::uint64_t ep_seed = 271828183;
/// An iteration, so that the warm-up is short.
constexpr std::size_t batch_pairs = 1 << 16;

class CpuEp : public Benchmark {
 public:
  explicit CpuEp(const Executor& executor) : executor_(executor) {}

  void run(std::size_t batches) override {
    const auto parts = executor_.map_chunks(batches, 1, [](std::size_t batch, std::size_t) {
      Draws draws(2 * batch_pairs * batch, ep_seed);
      PairTotals totals{};
      std::array<double, 2048> values;
      for (std::size_t done = 0; done < 2 * batch_pairs; done += values.size())
        draws.fill(values), add_gaussian_pairs(values, totals);
      return totals;
    });
    totals_ = {};
    for (const PairTotals& part : parts) add(part.data());
  }

  std::vector<double> values() override {
    return {totals_[0], totals_[1], std::accumulate(totals_.begin() + 2, totals_.end(), 0.0)};
  }

 protected:
  void add(const double* part) {
    std::transform(totals_.begin(), totals_.end(), part, totals_.begin(), std::plus());
  }

  const Executor& executor_;
  PairTotals totals_{};
};

class DeviceEp : public CpuEp {
 public:
  using CpuEp::CpuEp;

  void run(std::size_t batches) override {
    static_assert(npb_kernels.constant("PAIRS_AN_ITEM") * gpu::group_size == batch_pairs);
    Doubles parts(*executor_.device(), batches, totals_.size());
    parts.device().launch(npb_kernels, "add_pairs", {batches}, ep_seed, parts);
    const Matrix<double> all = parts.read();
    totals_ = {};
    for (std::size_t batch = 0; batch < batches; ++batch) add(all[batch]);
  }
};

}  // namespace

Problem ep_problem(std::size_t size) {
  const std::size_t bits = std::array{24, 25, 28, 30, 32}.at(size),
                    batches = (std::size_t{1} << bits) / batch_pairs;
  return {
      fmt::format("2^{} pairs", bits), batches, std::ldexp(2, bits),     200.0 * static_cast<double>(batches),
      {"sum_x", "sum_y", "pairs"},     1e-8,    maker<CpuEp, DeviceEp>()};
}

}  // namespace lanewise::npb
