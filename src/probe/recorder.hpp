// Times short trials, and keeps their figures.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/buffer.hpp"
#include "base/executor.hpp"
#include "probe/probe.hpp"

namespace lanewise::probe {

struct Trial {
  std::string_view group;
  std::string name;
  double at;
  /// A time if it is "ns", "µs" or "ms", and else a rate in thousand millions.
  std::string_view unit;
  /// Of one repeat.
  double amount;
  /// Returns when the work is done.
  std::function<void(std::size_t repeats)> run;
  /// Whether the last run's result is right. It is not timed.
  std::function<bool(std::size_t repeats)> holds;
};

class Recorder {
 public:
  Recorder(const Executor& own, Depth own_depth) : executor(own), depth(own_depth) {}

  void measure(const Trial& trial);

  /// From 4 KiB to `most`, in steps of 2, or with `halves` of about 1.4.
  static std::vector<std::size_t> sizes_up_to(std::size_t most, bool halves);

  const Executor& executor;
  const Depth depth;
  Findings findings;
};

/// A walk through all cache lines of some memory, in an order that no prefetcher follows.
struct Chase {
  static constexpr std::size_t line_words = 16;

  explicit Chase(std::size_t bytes);
  /// The word that the walk is at after so many steps from word 0.
  std::uint32_t after(std::size_t steps) const { return order[steps % order.size()]; }

  std::vector<std::uint32_t> order;
  /// Each line's first word has the index of the next one's.
  Buffer<std::uint32_t> words;
};

constexpr std::array<std::size_t, 7> strides{1, 2, 4, 8, 16, 32, 64};
constexpr std::array<std::size_t, 4> path_counts{1, 2, 4, 8};
constexpr std::array<std::size_t, 9> intensities{1, 2, 4, 8, 16, 32, 64, 128, 256};

void probe_cpu(Recorder& recorder);
void probe_device(Recorder& recorder, gpu::Device& device);

}  // namespace lanewise::probe
