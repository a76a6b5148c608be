#include "base/trace.hpp"

#include <algorithm>
#include <atomic>

namespace lanewise {
namespace {

std::atomic<Trace*> active_trace = nullptr;
thread_local std::vector<Trace::Span*> open_spans;

}  // namespace

Trace::Trace() : outer_(active_trace.exchange(this)) {}
Trace::~Trace() { active_trace = outer_; }

Trace::Span* Trace::open(std::string_view name, bool is_on_device,
                         std::chrono::steady_clock::time_point start) {
  Trace* trace = active_trace;
  if (trace == nullptr) return nullptr;
  const double since = std::chrono::duration<double>(start - trace->start_).count();
  const std::lock_guard lock(trace->mutex_);
  std::deque<Span>& spans = trace->spans_;
  const auto last = spans.size() < most_spans
                        ? spans.rend()
                        : std::ranges::find(spans.rbegin(), spans.rend(), name, &Span::name);
  return open_spans.emplace_back(
      last != spans.rend() ? &*last : &spans.emplace_back(Span{std::string(name), is_on_device, since}));
}

void Trace::close(Span* span) {
  if (span != nullptr) open_spans.pop_back();
}

void Trace::count(const Work& work) {
  if (!open_spans.empty()) open_spans.back()->work += work;
}

Trace::Totals Trace::totals() const {
  Totals all;
  for (const Span& span : spans_) {
    auto found = std::ranges::find(all, span.name, &Span::name);
    if (found == all.end()) found = all.insert(found, {span.name, false, span.start});
    found->seconds += span.seconds, found->work += span.work, found->is_on_device |= span.is_on_device;
  }
  return all;
}

}  // namespace lanewise
