#include "fpga/simulator.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "base/library.hpp"
#include "base/random.hpp"
#include "fpga/pins.hpp"

namespace lanewise::fpga {
namespace {

/// Without a folder, the loader looks where the build has told it to.
Library load_core(std::string_view core) {
  const char* given = std::getenv("LANEWISE_FPGA_CORES");
  const std::filesystem::path folder = given != nullptr ? given : "";
  return {folder / fmt::format("liblanewise_{}_core.so", core),
          "run ./dev build in lanewise's source, and set LANEWISE_FPGA_CORES to its build/release/cores"};
}

/// Holds each stream back in spells of different lengths, as a busy bus would.
class Stalls {
 public:
  Stalls() {
    if (const char* seed = std::getenv("LANEWISE_FPGA_STALLS"))
      random_.emplace(std::strtoull(seed, nullptr, 10));
  }

  bool holds_requests(std::uint64_t cycle) const { return holds(2 * cycle); }
  bool holds_replies(std::uint64_t cycle) const { return holds(2 * cycle + 1); }

 private:
  bool holds(std::uint64_t moment) const {
    constexpr std::uint64_t spell = 256;
    // A spell stalls none, a quarter and so on up to all of its cycles.
    return random_ && random_->bits(moment) % 4 < random_->stream(moment % 2).bits(moment / spell) % 5;
  }

  std::optional<Random> random_;
};

class Simulator final : public Transport {
 public:
  Simulator(const Library& library, const Executor& executor)
      : executor_(executor),
        beat_words_(library.find<decltype(lanewise_core_beat_words)>("lanewise_core_beat_words")()),
        tick_(library.find<decltype(lanewise_core_tick)>("lanewise_core_tick")),
        core_(library.find<decltype(lanewise_core_open)>("lanewise_core_open")(),
              library.find<decltype(lanewise_core_close)>("lanewise_core_close")) {
    pins_.reset = true;
    tick_(core_.get(), &pins_);
    pins_.reset = false;
  }

  std::size_t beat_words() const override { return beat_words_; }
  CoreUse use() const override { return use_; }

  Packets exchange(const Packets& requests, std::size_t count) override {
    // Far longer than the longest pass.
    constexpr std::uint64_t most_silent_cycles = 1 << 20;
    const auto start = std::chrono::steady_clock::now();
    Packets replies;
    std::size_t sent = 0, packet = 0;
    for (std::uint64_t silent = 0; sent < requests.words.size() || replies.ends.size() < count; ++silent) {
      if (!pins_.request_valid && sent < requests.words.size() && !stalls_.holds_requests(use_.cycles)) {
        pins_.request_valid = true;
        pins_.request_data = &requests.words[sent];
        pins_.request_last = sent + beat_words_ == requests.ends[packet];
      }
      pins_.reply_ready = !stalls_.holds_replies(use_.cycles);
      const Pins edge = tick();
      if (edge.request_valid && edge.request_ready) {
        sent += beat_words_, packet += edge.request_last ? 1 : 0, silent = 0;
        pins_.request_valid = false;
      }
      if (edge.reply_valid && edge.reply_ready) {
        replies.words.push_back(edge.reply_data), silent = 0;
        if (edge.reply_last) replies.ends.push_back(replies.words.size());
      }
      if (silent > most_silent_cycles) throw Error("the core has stopped answering");
    }
    use_.link_bytes += sizeof(Word) * (requests.words.size() + replies.words.size());
    add_time_since(start);
    return replies;
  }

  void add_time_since(std::chrono::steady_clock::time_point start) {
    use_.simulator_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  /// Returns the pins as the clock's edge met them.
  Pins tick() {
    if (++use_.cycles % 1024 == 0) executor_.check_cancelled();
    const Pins edge = pins_;
    tick_(core_.get(), &pins_);
    if (edge.reply_valid && !edge.reply_ready &&
        (!pins_.reply_valid || pins_.reply_data != edge.reply_data || pins_.reply_last != edge.reply_last))
      throw Error("the core changed a beat that had not been taken, which AXI4-Stream forbids");
    return edge;
  }

  const Executor& executor_;
  std::size_t beat_words_;
  decltype(&lanewise_core_tick) tick_;
  std::unique_ptr<void, decltype(&lanewise_core_close)> core_;
  Stalls stalls_;
  Pins pins_;
  CoreUse use_;
};

}  // namespace

DeviceInfo simulator_info() {
  DeviceInfo info{std::string(simulator_id), "FPGA cores in Verilator, for tree fit and align", "simulator",
                  0, ""};
  try {
    for (const std::string_view core : {"split", "align"}) load_core(core);
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

void require_simulator() {
  if (const DeviceInfo info = simulator_info(); !info.problem.empty())
    throw InputError(fmt::format("device '{}' cannot be used: {}", info.id, info.problem));
}

Report run_on_simulator(std::string_view core, const Context& context,
                        const std::function<void(Executor&, Transport*)>& job) {
  Executor executor(context);
  const auto start = std::chrono::steady_clock::now();
  require_simulator();
  Simulator simulator(load_core(core), executor);
  simulator.add_time_since(start);
  job(executor, &simulator);
  Report report = executor.report();
  report.device = simulator_id;
  report.core = simulator.use();
  return report;
}

}  // namespace lanewise::fpga
