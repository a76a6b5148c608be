#include "base/executor.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lanewise {

Executor::Executor(Context context, OpenMpTeam team)
    : context_(std::move(context)), threads_(context_.threads) {
  if (threads_ < 0 || threads_ > max_threads) {
    throw InputError(fmt::format("threads must be between 1 and {}, not {}", max_threads, threads_));
  }
  pool_ = std::make_unique<Threads>(threads_, team);
  threads_ = pool_->count();
  report_.device = "cpu";
}

Executor::~Executor() = default;

void Executor::parallel_for(std::size_t count, std::size_t grain,
                            const std::function<void(std::size_t, std::size_t)>& body) const {
  pool_->run(ceil_div(count, grain), [&](std::size_t chunk) {
    check_cancelled();
    body(chunk * grain, std::min(count, (chunk + 1) * grain));
  });
}

void Executor::parallel_for_to_end(std::size_t count, std::size_t grain,
                                   const std::function<void(std::size_t, std::size_t)>& body) const {
  pool_->run(ceil_div(count, grain),
             [&](std::size_t chunk) { body(chunk * grain, std::min(count, (chunk + 1) * grain)); });
}

void Executor::check_cancelled() const {
  if (context_.cancel != nullptr && context_.cancel->load(std::memory_order_relaxed)) throw Cancelled();
}

void Executor::progress(std::string_view task, double fraction) const {
  check_cancelled();
  if (context_.progress) context_.progress(task, fraction);
}

void Executor::attach(gpu::Device& device, Timeline& timeline, std::string name) {
  device_ = &device;
  timeline_ = &timeline;
  report_.device = std::move(name);
}

const Report& Executor::report() {
  wait_until_queued(0);
  return report_;
}

void Executor::add_time(std::string_view stage, double seconds, Trace::Span* span) {
  if (span != nullptr) span->seconds += seconds;
  auto found = std::ranges::find(report_.stages, stage, &Stage::name);
  if (found == report_.stages.end()) found = report_.stages.insert(found, {std::string(stage), 0});
  found->seconds += seconds;
}

void Executor::wait_until_queued(std::size_t most) {
  for (; queued_.size() > most; queued_.pop_front()) {
    add_time(queued_.front().name, timeline_->seconds_between(queued_.front().start, queued_.front().end),
             queued_.front().span);
  }
}

Executor::Stopwatch::Stopwatch(Executor& executor, std::string_view stage)
    : executor_(executor), stage_(stage), span_(Trace::open(stage, executor.timeline_ != nullptr, start_)) {
  if (executor.timeline_ == nullptr) return;
  first_mark_ = executor.timeline_->mark(), launches_before_ = executor.timeline_->launches;
}

Executor::Stopwatch::~Stopwatch() noexcept(false) {
  // Far enough ahead to keep the device busy, and near enough for progress and Ctrl-C.
  constexpr std::size_t most_queued_stages = 6;
  Trace::close(span_);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (!first_mark_) {
    executor_.add_time(stage_, seconds, span_);
  } else if (std::uncaught_exceptions() == exceptions_) {
    if (span_ != nullptr && executor_.timeline_->launches == launches_before_) {
      span_->is_on_device = false, span_->seconds += seconds;
      span_ = nullptr;
    }
    executor_.queued_.push_back({std::string(stage_), first_mark_, executor_.timeline_->mark(), span_});
    executor_.wait_until_queued(most_queued_stages);
  }
}

}  // namespace lanewise
