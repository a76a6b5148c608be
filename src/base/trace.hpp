// While a Trace exists, it collects every stage of the process, with the work that the code counts within it.
#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

/// What a method needs: floating-point operations, and bytes that must be moved.
struct Work {
  double flops = 0, bytes = 0;
  bool is_float64 = false;
  /// An operation on 8 bits counts as a half, and one on 32 bits as two, as a vector has room for them.
  double int16_operations = 0;

  static Work of_integers(double operations, std::size_t bytes_each) {
    return {.int16_operations = operations * static_cast<double>(bytes_each) / 2};
  }

  void operator+=(const Work& more) {
    flops += more.flops, bytes += more.bytes, is_float64 |= more.is_float64;
    int16_operations += more.int16_operations;
  }
  friend Work operator+(Work work, const Work& more) { return work += more, work; }
};

inline Work total_of(const std::vector<Work>& parts) {
  Work total;
  for (const Work& part : parts) total += part;
  return total;
}

class Trace {
 public:
  struct Span {
    std::string name;
    bool is_on_device = false;
    /// Since the trace began. On a device, the start is when it was queued.
    double start = 0, seconds = 0;
    Work work = {};
  };
  /// The spans of one name, added up, in the order of their first use. It is on the device if any is.
  using Totals = std::vector<Span>;

  /// A newer one takes over until it ends.
  Trace();
  ~Trace();
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  /// These two are for `Executor`, which adds the seconds. `open` gives null without a trace; a span must be
  /// closed on its thread.
  static Span* open(std::string_view name, bool is_on_device, std::chrono::steady_clock::time_point start);
  static void close(Span* span);

  /// Adds to the innermost stage of this thread, if any. So a parallel loop returns its work, to be counted
  /// after it.
  static void count(const Work& work);
  static void count_bytes(std::size_t bytes) { count({0, static_cast<double>(bytes)}); }

  const std::deque<Span>& spans() const { return spans_; }
  Totals totals() const;

  /// Later spans are added to the last one of their name.
  static constexpr std::size_t most_spans = 200'000;

 private:
  Trace* outer_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::deque<Span> spans_;
};

}  // namespace lanewise
