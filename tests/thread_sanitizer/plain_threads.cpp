// `Threads` without oneTBB, whose locks the sanitizer cannot see.
#include <future>
#include <vector>

#include "base/threads.hpp"

namespace lanewise {

struct Threads::Arena {};

Threads::Threads(int count, OpenMpTeam team) : count_(count == 0 ? 2 : count), team_(team) {}
Threads::~Threads() = default;

void Threads::run(std::size_t tasks, const std::function<void(std::size_t)>& task) const {
  std::vector<std::future<void>> running(tasks);
  for (std::size_t i = 0; i < tasks; ++i)
    running[i] = std::async(count_ > 1 ? std::launch::async : std::launch::deferred, task, i);
  for (std::future<void>& one : running) one.get();
}

}  // namespace lanewise
