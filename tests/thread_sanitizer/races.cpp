// With the interpreter, since the sanitizer cannot see into machine code.
#include "support/nets.hpp"

namespace lanewise::test {
namespace {

TEST(Races, NoneInRandomNets) {
  for (const int threads : {2, 16}) expect_plain_normal_forms({"cpu", threads}, 3, 12, 2000);
}

TEST(Races, NoneInStreamsAndTrees) {
  for (const int threads : {2, 4, 16}) {
    for (const std::size_t stretch : {3, 50})
      expect_sums_of_copies({"cpu", threads, false, stretch}, 10'000, 13);
  }
}

TEST(Races, NoneAtAFault) { expect_faults_to_be_named({"cpu", 4}); }

// Two threads with one stamp both take a wire for their own.
TEST(Races, DISABLED_Planted) {
  nets::Heap heap(1);
  nets::Dice dice;
  std::array<nets::Worker, 2> workers{{{0, heap, dice}, {0, heap, dice}}};
  const nets::Port wire = workers[0].new_wire();
  Executor().parallel_for(2, 1, [&](std::size_t i, std::size_t) {
    nets::Port own = wire, value = 0;
    workers[i].join(own, value);
  });
}

}  // namespace
}  // namespace lanewise::test
