// The threads of one call: the only code that knows oneTBB.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace lanewise {

/// `GOMP_parallel` of an OpenMP runtime in the process. Its idle threads spin, and would crowd out others.
using OpenMpTeam = void (*)(void (*body)(void*), void* argument, unsigned threads, unsigned flags);

class Threads {
 public:
  /// 0 takes the cores that this process may use. A child that was forked during a call gets one thread.
  /// With a team, the threads are borrowed from it, and the count must be given.
  explicit Threads(int count, OpenMpTeam team = nullptr);
  ~Threads();

  int count() const { return count_; }
  /// Calls task(0) to task(tasks - 1), in any order.
  void run(std::size_t tasks, const std::function<void(std::size_t)>& task) const;

 private:
  struct Arena;

  int count_ = 1;
  OpenMpTeam team_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace lanewise
