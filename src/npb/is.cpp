// IS: the ranks of small whole numbers. As in NPB's own code, a key's rank is found in a table of its value.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "blocks/gpu_arrays.hpp"
#include "blocks/gpu_sort.hpp"
#include "npb/benchmark.hpp"
#include "npb/draws.hpp"

namespace lanewise::npb {
namespace {

constexpr gpu::Program is_kernels{
    "is.cl",
#include "embedded/is.cl.inc"
};
constexpr std::size_t is_iterations = 10;

struct IsClass {
  std::size_t count_bits, key_bits;
  std::array<std::uint32_t, 5> probes;
  /// In iteration i, a probe's rank is its base plus i times its slope.
  std::array<int, 5> bases, slopes;
};

class CpuIs : public Benchmark {
 public:
  CpuIs(const Executor& executor, const IsClass& sizes)
      : executor_(executor),
        sizes_(sizes),
        range_(1U << sizes.key_bits),
        keys_(std::size_t{1} << sizes.count_bits) {
    executor.parallel_for(keys_.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
      Draws draws(4 * begin);
      std::array<double, 4> four{};
      for (std::size_t i = begin; i < end; ++i)
        draws.fill(four),
            keys_[i] = static_cast<std::uint32_t>(0.25 * range_ * (four[0] + four[1] + four[2] + four[3]));
    });
  }

  void run(std::size_t iterations) override {
    probed_.clear();
    for (std::uint32_t i = 1; i <= iterations; ++i) {
      keys_[i] = i, keys_[i + is_iterations] = range_ - i;
      std::vector<std::uint32_t> values;
      values.reserve(sizes_.probes.size());
      for (const std::uint32_t probe : sizes_.probes) values.push_back(keys_[probe]);
      for (const std::uint32_t rank : ranks_of(values)) probed_.push_back(rank);
    }
  }

  /// The last is how many keys are out of order, once all are put where their ranks say.
  std::vector<double> values() override {
    std::vector<std::uint32_t> next = all_ranks(), sorted(keys_.size());
    std::size_t faults = 0;
    for (const std::uint32_t key : keys_)
      next[key] < sorted.size() ? void(sorted[next[key]++] = key) : void(++faults);
    for (std::size_t i = 1; i < sorted.size(); ++i) faults += sorted[i - 1] > sorted[i] ? 1 : 0;
    std::vector<double> all = probed_;
    all.push_back(static_cast<double>(faults));
    return all;
  }

 protected:
  /// Ranks all keys, and returns the ranks of these values.
  virtual std::vector<std::uint32_t> ranks_of(std::vector<std::uint32_t> values) {
    // Each part of the keys has a table of its own, and there are at least 16 keys to an entry.
    const std::size_t parts = std::min(executor_.threads(), 16), each = ceil_div(keys_.size(), parts),
                      grain = std::min(range_, 1U << 14);
    if (counts_.rows() == 0) counts_ = {parts, range_};
    executor_.parallel_for(keys_.size(), each, [&](std::size_t begin, std::size_t end) {
      std::uint32_t* counts = counts_[begin / each];
      std::fill_n(counts, range_, 0);
      for (const std::uint32_t key : std::span(keys_).subspan(begin, end - begin)) ++counts[key];
    });
    std::uint32_t* const ranks = counts_[0];
    auto starts = executor_.map_chunks(range_, grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t part = 1; part < parts; ++part)
        std::transform(ranks + begin, ranks + end, counts_[part] + begin, ranks + begin, std::plus());
      return std::reduce(ranks + begin, ranks + end);
    });
    std::uint32_t total = 0;
    for (std::uint32_t& start : starts) total += std::exchange(start, total);
    executor_.parallel_for(range_, grain, [&](std::size_t begin, std::size_t end) {
      for (std::uint32_t sum = starts[begin / grain];
           std::uint32_t & rank : std::span(ranks + begin, ranks + end))
        sum += std::exchange(rank, sum);
    });
    for (std::uint32_t& value : values) value = ranks[value];
    return values;
  }

  virtual std::vector<std::uint32_t> all_ranks() { return {counts_[0], counts_[0] + range_}; }

  const Executor& executor_;
  IsClass sizes_;
  std::uint32_t range_;
  Buffer<std::uint32_t> keys_;

 private:
  Matrix<std::uint32_t> counts_;
  std::vector<double> probed_;
};

class DeviceIs : public CpuIs {
 public:
  DeviceIs(const Executor& executor, const IsClass& sizes)
      : CpuIs(executor, sizes), device_(*executor.device()), own_keys_(device_, keys_) {}

 private:
  std::vector<std::uint32_t> ranks_of(std::vector<std::uint32_t> values) override {
    own_keys_.write(std::span(keys_).first(2 * is_iterations + 1));
    ranks_ = gpu::filled(device_, range_, 1, 0U);
    device_.launch(is_kernels, "count_keys", gpu::items(keys_.size()), own_keys_, keys_.size(), ranks_);
    gpu::scan(ranks_);
    gpu::take_rows(ranks_, {device_, values}).read_into(values);
    return values;
  }

  std::vector<std::uint32_t> all_ranks() override {
    std::vector<std::uint32_t> all(range_);
    ranks_.read_into(all);
    return all;
  }

  gpu::Device& device_;
  gpu::Indices own_keys_, ranks_;
};

}  // namespace

Problem is_problem(std::size_t size) {
  constexpr std::array<IsClass, 5> classes{{
      {16, 11, {48427, 17148, 23627, 62548, 4431}, {0, 18, 346, 64917, 65463}, {1, 1, 1, -1, -1}},
      {20,
       16,
       {357773, 934767, 875723, 898999, 404505},
       {1247, 11696, 1039987, 1043896, 1048018},
       {1, 1, -1, -1, -1}},
      {23,
       19,
       {2112377, 662041, 5336171, 3642833, 4250760},
       {103, 17522, 123927, 8288933, 8388265},
       {1, 1, 1, -1, -1}},
      {25,
       21,
       {41869, 812306, 5102857, 18232239, 26860214},
       {33422937, 10244, 59149, 33135281, 99},
       {-1, 1, 1, -1, 1}},
      {27,
       23,
       {44172927, 72999161, 74326391, 129606274, 21736814},
       {61147, 882988, 266290, 133997595, 133525895},
       {1, 1, 1, -1, -1}},
  }};
  const IsClass& own = classes.at(size);
  const double keys = std::ldexp(1, own.count_bits);
  Problem problem{fmt::format("2^{} keys", own.count_bits),
                  is_iterations,
                  is_iterations * keys,
                  12 * keys,
                  {},
                  0,
                  maker<CpuIs, DeviceIs>(own)};
  for (int i = 1; i <= int{is_iterations}; ++i) {
    for (std::size_t probe = 0; probe < own.probes.size(); ++probe)
      problem.names.push_back(fmt::format("rank_{}_{}", i, probe + 1)),
          problem.references.push_back(own.bases[probe] + i * own.slopes[probe]);
  }
  problem.names.emplace_back("keys_out_of_order"), problem.references.push_back(0);
  return problem;
}

}  // namespace lanewise::npb
