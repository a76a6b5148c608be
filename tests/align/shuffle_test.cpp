#include <cmath>
#include <map>

#include "support/alignment.hpp"
#include "support/targets.hpp"

namespace lanewise::test {
namespace {

std::vector<Codes> shuffles_of(const align::Subject& subject, std::size_t first, std::size_t groups) {
  std::vector<Codes> shuffles;
  Matrix<align::Code> group;
  for (std::size_t i = 0; i < groups; ++i) {
    align::shuffle_group(subject, first + i * align::group_shuffles, group);
    for (std::size_t lane = 0; lane < align::group_shuffles; ++lane) {
      Codes& letters = shuffles.emplace_back();
      for (std::size_t at = 0; at < subject.letters.size(); ++at) letters.push_back(group[at][lane]);
    }
  }
  return shuffles;
}

void expect_plain_shuffles(const align::Subject& subject, std::size_t first) {
  const std::vector<Codes> shuffles = shuffles_of(subject, first, 1);
  for (std::size_t i = 0; i < shuffles.size(); ++i)
    ASSERT_TRUE(shuffles[i] == plain_shuffle(subject, first + i))
        << subject.letters.size() << " letters, " << i;
}

LANEWISE_TARGET_SUITE(Shuffles);

TEST_P(Shuffles, AreThePlainOnes) {
  for (const std::size_t length : {1, 2, 3, 5, 126, 127, 128, 129, 254, 255, 256, 257, 258, 259, 700}) {
    const Random random(length);
    for (const std::size_t window : {0, 2, 10, 300})
      expect_plain_shuffles({random_codes(length, all_letters, random), window, false, 1}, length);
    expect_plain_shuffles({random_codes(length, "W", random), 0, false, 1}, 0);
    for (const std::string_view kinds : {"ACGNT", "AAAAAAAAT", "G"})
      expect_plain_shuffles({random_codes(length, kinds, random), 0, true, 2}, 7);
  }
}

// At this length the counts need 32 bits, and some draws are made again.
TEST_P(Shuffles, AreThePlainOnesWhenLarge) {
  const align::Subject subject(random_codes(66'000, "ACGT", Random(0)), 0, false, 0);
  std::size_t redrawn = 0;
  for (std::size_t number = 0; number < align::group_shuffles; ++number) {
    const auto draws = align::Draws::of_shuffle(subject.key, number);
    for (std::uint32_t at = 0, left = subject.letters.size(); left > 0; ++at, --left)
      redrawn += draws.below(left, at) != std::uint64_t{draws.bits(at)} * left >> 32 ? 1 : 0;
  }
  EXPECT_GT(redrawn, 0U);
  expect_plain_shuffles(subject, 0);
}

/// In standard deviations of Pearson's statistic.
double unevenness(const std::vector<double>& counts) {
  const auto size = static_cast<double>(counts.size());
  const double mean = std::accumulate(counts.begin(), counts.end(), 0.0) / size;
  double statistic = 0;
  for (const double count : counts) statistic += (count - mean) * (count - mean) / mean;
  return std::abs(statistic - (size - 1)) / std::sqrt(2 * (size - 1));
}

/// The shuffles must be just the orders that leave `kept` as it was, and each as often.
void expect_even_orders(const align::Subject& subject, const auto& kept) {
  std::map<Codes, std::size_t> places;
  Codes order = subject.letters;
  std::ranges::sort(order);
  do {
    if (kept(order) == kept(subject.letters)) places.emplace(order, places.size());
  } while (std::ranges::next_permutation(order).found);
  ASSERT_GT(places.size(), 20U);
  std::vector<double> counts(places.size());
  for (const Codes& shuffle : shuffles_of(subject, 0, 1500)) ++counts[places.at(shuffle)];
  EXPECT_LT(unevenness(counts), 3.5);
}

TEST(Shuffle, MakesEveryOrderEquallyOften) {
  expect_even_orders({codes("WACCDEY"), 0, false, 0}, [](const Codes&) { return 0; });
}

TEST(Shuffle, MakesEveryOrderWithinWindowsEquallyOften) {
  expect_even_orders({codes("WACDAEY"), 3, false, 0}, [](Codes letters) {
    std::sort(letters.begin(), letters.begin() + 3);
    std::sort(letters.begin() + 3, letters.begin() + 6);
    return letters;
  });
}

TEST(Shuffle, MakesEveryOrderWithTheSameDinucleotidesEquallyOften) {
  expect_even_orders({codes("ACAAGACGTAT"), 0, true, 0}, [](const Codes& letters) {
    std::array<int, 1024> steps{};
    for (std::size_t i = 1; i < letters.size(); ++i) ++steps[32 * letters[i - 1] + letters[i]];
    return std::pair(letters[0], steps);
  });
}

// A weak hash of the counter would tie the draws of nearby positions together.
TEST(Shuffle, DrawsAreEvenInPairsAtAnyDistance) {
  for (const std::uint32_t distance : {1, 2, 3, 16, 256}) {
    std::vector<double> counts(1024);
    for (std::size_t number = 0; number < 500; ++number) {
      const auto draws = align::Draws::of_shuffle(7, number);
      for (std::uint32_t at = 0; at < 400; ++at)
        ++counts[32 * draws.below(32, at) + draws.below(32, at + distance)];
    }
    EXPECT_LT(unevenness(counts), 4) << distance;
  }
}

}  // namespace
}  // namespace lanewise::test
