#include "base/executor.hpp"

#include <gtest/gtest.h>

#include <condition_variable>
#include <mutex>

#include "support/data.hpp"

namespace lanewise {
namespace {

using test::with_threads;

TEST(Executor, SixteenThreadsReallyRunAtOnce) {
  std::mutex mutex;
  std::condition_variable arrival;
  int arrived = 0;
  int met_all = 0;
  Executor(with_threads(16)).parallel_for(16, 1, [&](std::size_t, std::size_t) {
    std::unique_lock lock(mutex);
    ++arrived;
    arrival.notify_all();
    // The wait only keeps a failure from hanging.
    if (arrival.wait_for(lock, std::chrono::seconds(30), [&] { return arrived == 16; })) ++met_all;
  });
  EXPECT_EQ(met_all, 16);
}

TEST(Executor, SumsHaveTheSameBitsAtAnyThreadCount) {
  const auto total = [](int threads) {
    return Executor(with_threads(threads)).sum(100'003, 97, [](std::size_t begin, std::size_t end) {
      double part = 0;
      for (std::size_t i = begin; i < end; ++i) part += Random(1).normal(i) * 1e9;
      return part;
    });
  };
  EXPECT_EQ(total(1), total(2));
  EXPECT_EQ(total(1), total(16));
}

TEST(Executor, CancellingStopsALoopEarly) {
  std::atomic<bool> cancel = false;
  std::atomic<int> chunks = 0;
  Context context = with_threads(2);
  context.cancel = &cancel;
  const auto body = [&](std::size_t, std::size_t) {
    cancel = true;
    ++chunks;
  };
  EXPECT_THROW(Executor(context).parallel_for(1000, 1, body), Cancelled);
  EXPECT_LE(chunks, 2);
}

TEST(Executor, RefusesABadThreadCount) { EXPECT_THROW(Executor{with_threads(-1)}, InputError); }

TEST(Random, SamplesAreDistinctAndEven) {
  std::vector<int> hits(10);
  for (int repeat = 0; repeat < 3000; ++repeat) {
    const auto chosen = Random(repeat).sample(10, 3);
    ASSERT_EQ(chosen.size(), 3U);
    ASSERT_TRUE(chosen[0] < chosen[1] && chosen[1] < chosen[2]);
    for (const auto i : chosen) ++hits.at(i);
  }
  for (const int count : hits) EXPECT_NEAR(count, 900, 100);
}

}  // namespace
}  // namespace lanewise
