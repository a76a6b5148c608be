#include "base/threads.hpp"

#include <pthread.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <mutex>
#include <optional>

namespace lanewise {
namespace {

/// A forked child has none of oneTBB's workers, but inherits the locks that they held. So they are ended
/// before a fork, and each process starts its own. Where they are in use, the child keeps away from oneTBB.
struct Workers {
  std::mutex mutex;
  /// Also keeps them between calls that come from different threads.
  tbb::task_scheduler_handle handle;
  int arenas = 0;
  bool running = false;
  bool lost = false;
};

// Never destroyed, since a call may still run while the process exits.
Workers& workers() {
  static Workers& all = *new Workers;
  return all;
}

void before_fork() {
  workers().mutex.lock();
  if (workers().handle && workers().arenas == 0 && !workers().lost)
    workers().running = !tbb::finalize(workers().handle, std::nothrow);
}

void in_parent() { workers().mutex.unlock(); }

void in_child() {
  workers().lost = workers().running;
  workers().mutex.unlock();
}

[[maybe_unused]] const int fork_handlers = pthread_atfork(before_fork, in_parent, in_child);

/// Each thread of a team takes the next task until none is left. No exception may leave the team.
struct SharedTasks {
  std::size_t count;
  const std::function<void(std::size_t)>& task;
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure = nullptr;

  void run(OpenMpTeam team, unsigned threads) {
    team([](void* self) { static_cast<SharedTasks*>(self)->work(); }, this, threads, 0);
    if (failure) std::rethrow_exception(failure);
  }

  void work() {
    try {
      for (std::size_t i = next++; i < count && !failed; i = next++) task(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
};

}  // namespace

struct Threads::Arena {
  // TBB runs no more threads than cores unless this limit is raised.
  std::optional<tbb::global_control> raised_limit;
  tbb::task_arena arena;
};

Threads::Threads(int count, OpenMpTeam team) : team_(team) {
  if (team != nullptr) {
    count_ = count;
    return;
  }
  const std::lock_guard lock(workers().mutex);
  if (workers().lost || count == 1) return;
  if (!workers().handle) workers().handle = tbb::task_scheduler_handle(tbb::attach{});
  workers().running = true;
  const int cores = tbb::info::default_concurrency();
  count_ = count == 0 ? cores : count;
  arena_ = std::make_unique<Arena>();
  if (count_ > cores) arena_->raised_limit.emplace(tbb::global_control::max_allowed_parallelism, count_);
  arena_->arena.initialize(count_);
  ++workers().arenas;
}

Threads::~Threads() {
  if (!arena_) return;
  const std::lock_guard lock(workers().mutex);
  arena_.reset();
  --workers().arenas;
}

void Threads::run(std::size_t tasks, const std::function<void(std::size_t)>& task) const {
  if (tasks <= 1 || count_ == 1) {
    for (std::size_t i = 0; i < tasks; ++i) task(i);
    return;
  }
  if (team_ != nullptr) return SharedTasks{tasks, task}.run(team_, count_);
  arena_->arena.execute([&] {
    // Isolated, so that an exception in an outer loop never leaves this one silently half done.
    tbb::task_group_context group(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, tasks, task, group);
  });
}

}  // namespace lanewise
