// One call's threads, device, clock, notes, progress and cancellation.
#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/threads.hpp"
#include "base/timeline.hpp"
#include "base/trace.hpp"
#include "lanewise/context.hpp"

namespace lanewise {

namespace gpu {
class Device;
}

constexpr std::size_t ceil_div(std::size_t count, std::size_t step) { return (count + step - 1) / step; }
constexpr std::size_t round_up(std::size_t count, std::size_t step) { return ceil_div(count, step) * step; }

/// Only the `parallel_for`s, `map_chunks`, `sum` and `check_cancelled` may be called from inside a parallel
/// loop.
class Executor {
 public:
  static constexpr int max_threads = 1024;

  explicit Executor(Context context = {}, OpenMpTeam team = nullptr);
  ~Executor();

  const Context& context() const { return context_; }
  int threads() const { return threads_; }

  /// From here on the heavy steps run on this device, and stages are timed by its clock.
  void attach(gpu::Device& device, Timeline& timeline, std::string name);
  /// Null on the CPU.
  gpu::Device* device() const { return device_; }

  /// Calls body(begin, end) on chunks of exactly `grain` items (the last may be shorter), so the
  /// cuts never depend on the thread count. Each chunk first checks for cancellation.
  void parallel_for(std::size_t count, std::size_t grain,
                    const std::function<void(std::size_t, std::size_t)>& body) const;

  /// The same without that check, for work that must not be left half done.
  void parallel_for_to_end(std::size_t count, std::size_t grain,
                           const std::function<void(std::size_t, std::size_t)>& body) const;

  /// Each chunk's body(begin, end), in order.
  template <class Body>
  auto map_chunks(std::size_t count, std::size_t grain, const Body& body) const {
    std::vector<decltype(body(count, count))> parts(ceil_div(count, grain));
    parallel_for(count, grain,
                 [&](std::size_t begin, std::size_t end) { parts[begin / grain] = body(begin, end); });
    return parts;
  }

  template <class Body>
  double sum(std::size_t count, std::size_t grain, const Body& body) const {
    double total = 0;
    for (const double part : map_chunks(count, grain, body)) total += part;
    return total;
  }

  /// Runs `work` and adds its time to the stage's.
  template <class Work>
  auto timed(std::string_view stage, const Work& work) {
    const Stopwatch stopwatch(*this, stage);
    return work();
  }

  void check_cancelled() const;
  void progress(std::string_view task, double fraction) const;
  void note(std::string text) { report_.notes.push_back(std::move(text)); }
  /// Waits for the device.
  const Report& report();

 private:
  class Stopwatch {
   public:
    Stopwatch(Executor& executor, std::string_view stage);
    ~Stopwatch() noexcept(false);

   private:
    Executor& executor_;
    std::string_view stage_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    Timeline::Mark first_mark_;
    std::size_t launches_before_ = 0;
    Trace::Span* span_;
    int exceptions_ = std::uncaught_exceptions();
  };
  struct QueuedStage {
    std::string name;
    Timeline::Mark start, end;
    Trace::Span* span;
  };

  void add_time(std::string_view stage, double seconds, Trace::Span* span);
  void wait_until_queued(std::size_t most);

  Context context_;
  int threads_;
  std::unique_ptr<Threads> pool_;
  Report report_;
  gpu::Device* device_ = nullptr;
  Timeline* timeline_ = nullptr;
  std::deque<QueuedStage> queued_;
};

}  // namespace lanewise
