// Rates are those of all threads together; latencies are one thread's.
#include <atomic>
#include <numeric>

#include "base/random.hpp"
#include "probe/kernels.hpp"
#include "probe/recorder.hpp"

namespace lanewise::probe {
namespace {

/// Hides from the compiler that a call repeats the one before.
template <class T>
T opaque(T value) {
  asm volatile("" : "+r"(value) : : "memory");
  return value;
}

class CpuProbe {
 public:
  explicit CpuProbe(Recorder& recorder)
      : recorder_(recorder),
        threads_(recorder.executor.threads()),
        // Three times this is far beyond any cache.
        share_(round_up(
            std::max<std::size_t>((recorder.depth == Depth::quick ? 4 << 20 : 64 << 20) / threads_, 1 << 20),
            1 << 14)),
        values_(threads_, 3 * share_ + 3 * gap) {
    on_each([&](std::size_t thread) { std::fill_n(values_[thread], values_.columns(), 1.0F); });
  }

  void run() {
    arithmetic(), memory(), reading();
    if (recorder_.depth == Depth::limits) return;
    latency(), scattered(), branches(), atomics(), launches(), intensity();
  }

 private:
  /// Between a thread's three arrays, so that their places differ within a page.
  static constexpr std::size_t gap = 272;

  void on_each(const std::function<void(std::size_t)>& body) const {
    recorder_.executor.parallel_for(threads_, 1, [&](std::size_t thread, std::size_t) { body(thread); });
  }

  /// once(thread) must return `result`.
  template <class Once>
  void measure(Trial trial, double result, const Once& once) {
    std::atomic<bool> is_right = true;
    trial.amount *= static_cast<double>(threads_);
    trial.run = [&](std::size_t repeats) {
      on_each([&](std::size_t thread) {
        for (std::size_t i = 0; i < repeats; ++i)
          if (static_cast<double>(once(opaque(thread))) != result) is_right = false;
      });
    };
    trial.holds = [&](std::size_t) { return is_right.load(); };
    recorder_.measure(trial);
  }

  static Trial named(std::string_view group, std::string name, std::size_t at, std::string_view unit,
                     std::size_t amount) {
    return {group, std::move(name), static_cast<double>(at), unit, static_cast<double>(amount), {}, {}};
  }
  std::span<float> array(std::size_t thread, std::size_t which) {
    return {values_[thread] + which * (share_ + gap), share_};
  }
  std::span<float> whole(std::size_t thread) { return {values_[thread], 3 * share_}; }

  void arithmetic() {
    for (const ChainKernel& kernel : chain_kernels()) {
      const std::size_t steps = kernel.lanes * chain_count * chain_length,
                        starts = kernel.lanes * chain_count * (chain_count - 1) / 2;
      measure(named("arithmetic", std::string(kernel.type), kernel.lanes,
                    kernel.type.starts_with("int") ? "Gop/s" : "GFLOP/s", 2 * steps),
              static_cast<double>(steps + starts),
              [&](std::size_t) { return kernel.run(opaque(1), opaque(1)); });
    }
  }

  void memory() {
    measure(named("memory", "read", 0, "GB/s", 12 * share_), 3.0 * share_,
            [&](std::size_t t) { return add_up_values(whole(t)); });
    // Each spoils a value that its loop must put right.
    const auto combine = [&](std::span<float> to, const float* a, const float* b, float factor) {
      to.back() = 7;
      combine_values(a, b, factor, to);
      return std::exchange(to.back(), 1.0F);
    };
    measure(named("memory", "copy", 0, "GB/s", 8 * share_), 1,
            [&](std::size_t t) { return combine(array(t, 0), array(t, 1).data(), nullptr, 1); });
    measure(named("memory", "triad", 0, "GB/s", 12 * share_), 1,
            [&](std::size_t t) { return combine(array(t, 0), array(t, 1).data(), array(t, 2).data(), 0); });
    measure(named("memory", "update", 0, "GB/s", 24 * share_), 7,
            [&](std::size_t t) { return combine(whole(t), whole(t).data(), nullptr, 1); });
  }

  void reading() {
    for (const std::size_t bytes :
         Recorder::sizes_up_to(recorder_.depth == Depth::limits ? 16 << 10 : 12 * share_, false))
      measure(named("reading", "each thread's own", bytes, "GB/s", bytes), static_cast<double>(bytes) / 4,
              [&](std::size_t t) { return add_up_values(whole(t).first(bytes / 4)); });
  }

  void latency() {
    constexpr std::size_t steps = 1024;
    for (const std::size_t bytes :
         Recorder::sizes_up_to(recorder_.depth == Depth::quick ? 8 << 20 : 512 << 20, true)) {
      const Chase chase(bytes);
      std::size_t at = 0, taken = 0;
      const auto walk = [&](std::size_t repeats) {
        std::size_t own = at;
        for (std::size_t i = 0; i < repeats * steps; ++i) own = chase.words[own];
        at = own, taken += repeats * steps;
      };
      // Once round, to fill the caches.
      walk(std::min<std::size_t>(2 * chase.order.size() / steps, 1024));
      recorder_.measure({"latency", "dependent loads", static_cast<double>(bytes), "ns", steps, walk,
                         [&](std::size_t) { return at == chase.after(taken); }});
    }
  }

  void scattered() {
    const auto sum_at = [&](std::size_t thread, std::size_t count, const auto& place) {
      const float* values = values_[thread];
      std::uint64_t sum = 0;
      for (std::size_t i = 0; i < count; ++i) sum += std::bit_cast<std::uint32_t>(values[place(i)]);
      return static_cast<double>(sum) / std::bit_cast<std::uint32_t>(1.0F);
    };
    for (const std::size_t stride : strides) {
      const std::size_t count = 2 * share_ / stride;
      measure(named("strided", "useful bytes", stride, "GB/s", 4 * count), static_cast<double>(count),
              [&](std::size_t t) { return sum_at(t, count, [&](std::size_t i) { return i * stride; }); });
    }
    constexpr std::size_t count = 1 << 18;
    std::vector<std::uint64_t> turns(threads_);
    measure(named("random", "independent loads", 0, "Gop/s", count), count, [&](std::size_t t) {
      return sum_at(t, count, [first = turns[t] += count, size = 3 * share_](std::size_t i) {
        return (mix_bits(first + i) >> 32) * size >> 32;
      });
    });
  }

  /// The path is picked at random, so the predictor fails where a GPU's lanes would diverge.
  void branches() {
    for (const std::size_t paths : path_counts) {
      std::vector<std::uint8_t> picks(1 << 18);
      for (std::size_t i = 0; i < picks.size(); ++i) picks[i] = mix_bits(i) % paths;
      measure(named("branches", "by paths taken", paths, "Gop/s", picks.size()),
              std::accumulate(picks.begin(), picks.end(), 0.0), [&](std::size_t) {
                std::size_t sum = 0;
                for (const std::uint8_t pick : picks) {
                  if ((pick & 1) != 0) sum = opaque(sum + 1);
                  if ((pick & 2) != 0) sum = opaque(sum + 2);
                  if ((pick & 4) != 0) sum = opaque(sum + 4);
                }
                return sum;
              });
    }
  }

  void atomics() {
    constexpr std::size_t count = 1024, apart = 16;
    for (const bool is_shared : {false, true}) {
      std::vector<std::atomic<std::uint64_t>> counters(apart * threads_);
      std::size_t added = 0;
      const auto add = [&](std::size_t repeats) {
        on_each([&](std::size_t thread) {
          std::atomic<std::uint64_t>& own = counters[is_shared ? 0 : apart * thread];
          for (std::size_t i = 0; i < repeats * count; ++i) own.fetch_add(1, std::memory_order_relaxed);
        });
        added += repeats * count * threads_;
      };
      recorder_.measure({"atomics", is_shared ? "one address" : "own addresses", 0, "Gop/s",
                         static_cast<double>(count * threads_), add, [&](std::size_t) {
                           return std::accumulate(counters.begin(), counters.end(), std::uint64_t{0}) ==
                                  added;
                         }});
    }
  }

  void launches() {
    std::atomic<std::size_t> calls = 0;
    const auto launch = [&](std::size_t repeats) {
      calls = 0;
      for (std::size_t i = 0; i < repeats; ++i) on_each([&](std::size_t) { ++calls; });
    };
    recorder_.measure({"overhead", "launch and wait", 0, "µs", 1, launch,
                       [&](std::size_t repeats) { return calls == repeats * threads_; }});
  }

  void intensity() {
    for (const std::size_t steps : intensities) {
      const std::size_t count = steps > 32 ? share_ / 4 : 3 * share_;
      Trial trial = named("intensity", "operations a byte", 0, "GFLOP/s", (2 * steps + 1) * count);
      trial.at = static_cast<double>(2 * steps + 1) / 4;
      measure(trial, static_cast<double>((steps + 1) * count),
              [&](std::size_t t) { return add_up_after(whole(t).first(count), steps, 1, 1); });
    }
  }

  Recorder& recorder_;
  std::size_t threads_, share_;
  Matrix<float> values_;
};

}  // namespace

void probe_cpu(Recorder& recorder) { CpuProbe(recorder).run(); }

}  // namespace lanewise::probe
