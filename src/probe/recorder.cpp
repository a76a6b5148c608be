#include "probe/recorder.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/random.hpp"

namespace lanewise::probe {

Figure figure_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t outer = samples.size() / 4;
  const double median = (samples[samples.size() / 2] + samples[(samples.size() - 1) / 2]) / 2;
  return {median, (samples[samples.size() - 1 - outer] - samples[outer]) / median};
}

void Recorder::measure(const Trial& trial) {
  const double wanted = depth == Depth::full ? 0.015 : depth == Depth::limits ? 0.008 : 0.002;
  const auto seconds_of = [&](std::size_t repeats) {
    executor.check_cancelled();
    const auto start = std::chrono::steady_clock::now();
    trial.run(repeats);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const auto check = [&](std::size_t repeats) {
    if (!trial.holds(repeats))
      throw Error(
          fmt::format("the probe '{} {}' got a wrong result; the device or its driver computes wrongly",
                      trial.group, trial.name));
  };
  // The first run may compile a kernel, or touch its memory.
  std::size_t repeats = 1;
  seconds_of(repeats), check(repeats);
  for (double seconds = 0; (seconds = seconds_of(repeats)) < wanted;)
    repeats = static_cast<std::size_t>(
        std::ceil(static_cast<double>(repeats) * std::min(1.2 * wanted / seconds, 16.0)));
  const double per_second = trial.unit == "ns"   ? 1e9
                            : trial.unit == "µs" ? 1e6
                            : trial.unit == "ms" ? 1e3
                                                 : 0;
  std::vector<double> samples(depth == Depth::full ? 7 : 3);
  for (double& sample : samples) {
    const double each = seconds_of(repeats) / (trial.amount * static_cast<double>(repeats));
    sample = per_second > 0 ? per_second * each : 1e-9 / each;
  }
  check(repeats);
  findings.measurements.push_back(
      {std::string(trial.group), trial.name, trial.at, std::string(trial.unit), figure_of(samples)});
  // A probe has about so many trials.
  executor.progress("probe", std::min(static_cast<double>(findings.measurements.size()) / 100, 1.0));
}

std::vector<std::size_t> Recorder::sizes_up_to(std::size_t most, bool halves) {
  std::vector<std::size_t> sizes;
  for (std::size_t size = 4096; size <= most; size *= 2) {
    sizes.push_back(size);
    if (halves && size >= 16384 && size <= most / 4) sizes.push_back(size / 2 * 3);
  }
  return sizes;
}

Chase::Chase(std::size_t bytes)
    : order(bytes / sizeof(std::uint32_t) / line_words), words(order.size() * line_words) {
  const Random random(bytes);
  for (std::size_t i = 1; i < order.size(); ++i)
    order[i] = i * line_words, std::swap(order[i], order[1 + random.below(i, i)]);
  std::ranges::fill(words, 0);
  for (std::size_t i = 0; i < order.size(); ++i) words[order[i]] = after(i + 1);
}

}  // namespace lanewise::probe
