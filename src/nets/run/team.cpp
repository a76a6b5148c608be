#include "nets/run/team.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace lanewise::nets {
namespace {

/// No thread waits for one that has not started, so this works with however many there turn out to be.
class Team {
 public:
  explicit Team(const std::function<bool(Worker&)>& step) : step_(step) {}

  void work(Worker& worker, bool has_pairs) try {
    using std::chrono::microseconds;
    for (microseconds rest{0}; has_pairs || take_pairs(worker, rest); has_pairs = false) {
      // Handing over a small job costs more than doing it, so a thread that got one waits before it asks
      // again.
      rest =
          work_off(worker) > 2 ? microseconds(0) : std::clamp(2 * rest, microseconds(20), microseconds(2000));
      const std::lock_guard lock(mutex_);
      if (--busy_ == 0 && parcels.empty()) end();
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    end();
    throw;
  }

  std::vector<std::vector<Pair>> parcels;

 private:
  void end() {
    has_ended_.store(true, std::memory_order_relaxed);
    changed_.notify_all();
  }
  bool has_ended() const { return has_ended_.load(std::memory_order_relaxed); }

  /// Returns the count of steps.
  std::size_t work_off(Worker& worker) {
    std::size_t steps = 0;
    for (; worker.pair_count() > 0 && !has_ended(); ++steps) {
      if (!step_(worker)) {
        const std::lock_guard lock(mutex_);
        end();
      }
      if (idle_.load(std::memory_order_relaxed) > 0 && worker.pair_count() > 1) offer_pairs(worker);
      worker.return_blocks();
    }
    return steps;
  }

  void offer_pairs(Worker& worker) {
    const std::lock_guard lock(mutex_);
    if (parcels.size() >= idle_.load(std::memory_order_relaxed)) return;
    parcels.push_back(worker.give_away_pairs());
    changed_.notify_one();
  }

  bool take_pairs(Worker& worker, std::chrono::microseconds rest) {
    std::unique_lock lock(mutex_);
    const auto has_news = [&] { return has_ended() || !parcels.empty(); };
    if (rest.count() > 0) changed_.wait_for(lock, rest, has_news);
    idle_.fetch_add(1, std::memory_order_relaxed);
    changed_.wait(lock, has_news);
    idle_.fetch_sub(1, std::memory_order_relaxed);
    if (has_ended()) return false;
    worker.push_all(parcels.back());
    parcels.pop_back();
    ++busy_;
    return true;
  }

  const std::function<bool(Worker&)>& step_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t busy_ = 1;
  /// Both change only under the mutex; busy threads peek at them.
  std::atomic<std::size_t> idle_ = 0;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace

void run_team(std::deque<Worker>& workers, const std::function<bool(Worker&)>& step,
              const Executor& executor) {
  for (Worker& worker : workers) {
    worker.stamp_step = workers.size() << stamp_shift;
    // The wires that the others made in an earlier run have all passed to the first.
    if (&worker != &workers.front()) worker.stamp += worker.stamp_step;
  }
  Team team(step);
  std::atomic<std::size_t> started = 0;
  executor.parallel_for(workers.size(), 1, [&](std::size_t, std::size_t) {
    const std::size_t i = started++;
    team.work(workers[i], i == 0);
  });
  workers[0].stamp_step = 0;
  // What was given away was older, so it goes back underneath.
  const std::vector<Pair> own = workers[0].pop_all();
  for (const std::vector<Pair>& parcel : team.parcels) workers[0].push_all(parcel);
  for (std::size_t i = 1; i < workers.size(); ++i) workers[0].push_all(workers[i].pop_all());
  workers[0].push_all(own);
}

}  // namespace lanewise::nets
