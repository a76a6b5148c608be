// While a Trace exists, it collects every stage of the process, with the work that the code counts within it.
#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

/// As the textbook method has it: floating-point operations, and bytes that must be moved.
struct Work {
  double flops = 0, bytes = 0;
  bool is_float64 = false;

  void operator+=(const Work& more) {
    flops += more.flops, bytes += more.bytes, is_float64 |= more.is_float64;
  }
};

class Trace {
 public:
  struct Span {
    std::string name;
    bool is_on_device = false;
    /// Since the trace began. On a device, the start is when it was queued.
    double start = 0, seconds = 0;
    Work work = {};
  };
  /// The spans of one name and place, added up, in the order of their first use.
  using Totals = std::vector<Span>;

  /// A newer one takes over until it ends.
  Trace();
  ~Trace();
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  /// These two are for `Executor`, which adds the seconds. `open` gives null without a trace; a span must be
  /// closed on its thread.
  static Span* open(std::string_view name, bool is_on_device);
  static void close(Span* span);

  /// Adds to the innermost stage of this thread, if any.
  static void count(const Work& work);

  const std::deque<Span>& spans() const { return spans_; }
  Totals totals() const;

  /// Later spans are added to the last one of their name.
  static constexpr std::size_t most_spans = 200'000;

 private:
  double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  Trace* outer_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::deque<Span> spans_;
};

}  // namespace lanewise
