#include "nets/run/sweeper.hpp"

#include <numeric>

#include "support/nets.hpp"

namespace lanewise::test {
namespace {

using nets::Heap;
using nets::Place;

std::vector<Place> blocks_of(const Heap& heap, Place list) {
  std::vector<Place> blocks;
  for (; list != 0; list = heap.words()[list]) blocks.push_back(list);
  return blocks;
}

/// Marks every so many of a chunk's blocks, and returns those.
std::vector<Place> mark_blocks(const Heap& heap, std::size_t chunk, std::size_t step) {
  std::vector<Place> blocks;
  for (std::size_t word = 0; word < Heap::chunk_words; word += 2 * step) {
    blocks.push_back(chunk * Heap::chunk_words + word);
    heap.marks()[blocks.back() / 2] = 1;
  }
  return blocks;
}

TEST(NetSweeper, MarkedBlocksComeBackInOrderAndOnceAndSparseOnesOnlyAtTheLimit) {
  Heap heap(std::size_t{32} << 20);
  nets::Sweeper sweeper;
  while (!sweeper.wants_marks()) ASSERT_NE(sweeper.take_list(heap, 0), 0);
  const std::vector marked{mark_blocks(heap, 5, 1), mark_blocks(heap, 9, 2), mark_blocks(heap, 2, 7)};
  std::vector<std::vector<Place>> reused;
  for (;;) {
    const std::size_t used = heap.used();
    const Place list = sweeper.take_list(heap, 0);
    if (list == 0) break;
    if (heap.used() > used) continue;
    reused.push_back(blocks_of(heap, list));
    EXPECT_EQ(used == heap.most_words(), reused.size() == 3);
  }
  EXPECT_EQ(reused, marked);
  EXPECT_FALSE(sweeper.wants_marks());
}

TEST(NetSweeper, AListLongEnoughToBeSweptIsSortedWhole) {
  constexpr std::int64_t items = 150'000, modulus = 1'000'000'007;
  const std::string text = fmt::format(R"(
    noise(r, int x) >< (int n) | n==0 => r~[] | _ => r~x:t, noise(t, x*48271%{1})~(n-1);
    sort(r) >< [] => r~[];
    sort(r) >< (int x):xs => part(x, a, b)~xs, sort(low)~a, sort(high)~b, Append(r, x:high)~low;
    part(int x, a, b) >< [] => a~[], b~[];
    part(int x, a, b) >< (int y):ys | y<x => a~y:t, part(x, t, b)~ys | _ => b~y:t, part(x, a, t)~ys;
    hash(r, int h) >< [] => r~h;
    hash(r, int h) >< (int x):t => hash(r, (h*31+x)%{1})~t;
    noise(l, 1)~{0}, sort(s)~l, hash(r, 0)~s; r;)",
                                       items, modulus);
  std::vector<std::int64_t> values{1};
  while (std::ssize(values) < items) values.push_back(values.back() * 48271 % modulus);
  std::ranges::sort(values);
  const std::int64_t hash =
      std::accumulate(values.begin(), values.end(), std::int64_t{0},
                      [](std::int64_t h, std::int64_t x) { return (h * 31 + x) % modulus; });
  for (const int threads : {1, 2, 16}) {
    for (const std::size_t stretch : {100, 8192})
      EXPECT_EQ((NetBackEnd{"cpu", threads, true, stretch}.run(text).output), fmt::format("{}\n", hash));
  }
}

}  // namespace
}  // namespace lanewise::test
