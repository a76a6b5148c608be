// Shuffles and Smith-Waterman scores as a textbook has them, and a check of any back end against those.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "align/alphabet.hpp"
#include "align/batch.hpp"

namespace lanewise::test {

using Codes = std::vector<align::Code>;

inline Codes codes(std::string_view letters) { return align::encode(letters, Alphabet::protein); }

inline Codes random_codes(std::size_t length, std::string_view kinds, Random random) {
  Codes letters(length);
  for (std::size_t i = 0; i < length; ++i) letters[i] = align::code_of(kinds[random.below(kinds.size(), i)]);
  return letters;
}

constexpr std::string_view all_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// Scores from `lowest` to `highest`, of which about one in five is positive.
inline align::Profile random_profile(std::size_t length, std::size_t rows, int lowest, int highest,
                                     align::GapCosts gaps, Random random) {
  align::Profile profile{std::vector<align::ScoreRow>(rows), {}, gaps, lowest, highest};
  std::uint64_t draw = 0;
  for (align::ScoreRow& row : profile.rows) {
    for (std::size_t letter = 0; letter < align::letter_count; ++letter) {
      const int reach = random.below(4, draw++) == 0 ? highest : lowest;
      row[letter] = static_cast<std::int8_t>(std::lround(reach * random.uniform(draw++)));
    }
  }
  for (std::size_t i = 0; i < length; ++i) profile.row_of.push_back(random.below(rows, draw++));
  return profile;
}

inline std::int32_t plain_score(const align::Profile& query, const Codes& subject) {
  const std::int32_t first = query.gaps.open + query.gaps.extend, extend = query.gaps.extend;
  std::vector<std::int32_t> cells(query.size(), 0), across(query.size(), -first);
  std::int32_t best = 0;
  for (const align::Code letter : subject) {
    std::int32_t corner = 0, above = 0, down = -first;
    for (std::size_t i = 0; i < query.size(); ++i) {
      across[i] = std::max(across[i] - extend, cells[i] - first);
      down = std::max(down - extend, above - first);
      above = std::max({0, corner + query.score(i, letter), across[i], down});
      corner = std::exchange(cells[i], above);
      best = std::max(best, above);
    }
  }
  return best;
}

inline Codes plain_shuffle(const align::Subject& subject, std::size_t number) {
  const auto draws = align::Draws::of_shuffle(subject.key, number);
  Codes shuffled;
  const auto take_from = [&](Codes& urn) {
    const auto taken = urn.begin() + draws.below(urn.size(), shuffled.size());
    shuffled.push_back(*taken);
    urn.erase(taken);
  };
  const Codes& letters = subject.letters;
  if (!subject.dinucleotide) {
    for (auto begin = letters.begin(); begin != letters.end();) {
      Codes urn(begin, begin + std::min<std::ptrdiff_t>(subject.window, letters.end() - begin));
      begin += std::ssize(urn);
      std::ranges::sort(urn);
      while (!urn.empty()) take_from(urn);
    }
    return shuffled;
  }
  std::array<Codes, align::letter_count> followers;
  for (std::size_t i = 1; i < letters.size(); ++i) followers[letters[i - 1]].push_back(letters[i]);
  std::array<align::Code, align::letter_count> last_follower{};
  const auto exits = subject.steps.last_exits(draws.other());
  for (std::size_t base = 0; base < align::base_count; ++base) {
    Codes& urn = followers[align::bases[base]];
    std::ranges::sort(urn);
    if (exits[base] == align::base_count) continue;
    last_follower[align::bases[base]] = align::bases[exits[base]];
    urn.erase(std::ranges::find(urn, align::bases[exits[base]]));
  }
  for (shuffled = {letters[0]}; shuffled.size() < letters.size();) {
    Codes& urn = followers[shuffled.back()];
    urn.empty() ? shuffled.push_back(last_follower[shuffled.back()]) : take_from(urn);
  }
  return shuffled;
}

/// Jobs, with all that they point to.
class Batch {
 public:
  void add(align::Profile query, align::Subject subject, std::size_t first, std::size_t shuffles) {
    jobs_.push_back({&queries_.emplace_back(std::move(query)), &subjects_.emplace_back(std::move(subject)),
                     first, scores_.emplace_back(shuffles, -1)});
  }

  /// Any lengths, scores, gap costs and kind of shuffle. Some scores pass 8 bits.
  void add_random(std::size_t longest, std::size_t most_shuffles, Random random) {
    std::uint64_t draw = 0;
    const auto up_to = [&](std::size_t most) { return 1 + random.below(most, draw++); };
    const auto one_of = [&](std::vector<int> values) { return values[up_to(values.size()) - 1]; };
    const align::GapCosts gaps{one_of({0, 0, 1, 5, 11, 11, 11, 60, 250, 10'000}),
                               one_of({0, 1, 1, 1, 1, 2, 3, 7, 30, 900, 10'000})};
    const int lowest = one_of({0, -1, -4, -4, -4, -17, -127}), highest = one_of({1, 5, 11, 11, 40, 127});
    const std::size_t rows = one_of({1, 4, 20, 70}), length = up_to(longest), kind = up_to(4);
    const Codes letters = random_codes(up_to(longest), kind == 1 ? "AACGNTT" : all_letters, random.stream(0));
    const std::size_t first = up_to(1000), window = kind == 2 ? 1 + up_to(longest) : 0;
    add(random_profile(length, rows, lowest, highest, gaps, random.stream(1)),
        {letters, window, kind == 1, random.bits(99)}, first, up_to(most_shuffles));
  }

  /// Returns the highest score.
  std::int32_t expect_plain_scores(const Executor& executor) const {
    double cells = 0, counted = 0;
    const auto score = executor.device() == nullptr ? align::score_on_cpu : align::score_on_gpu;
    score(jobs_, executor, [&](double done) { counted += done; });
    std::int32_t highest = 0;
    for (const align::Job& job : jobs_) {
      std::vector<std::int32_t> plain(job.scores.size());
      for (std::size_t i = 0; i < job.scores.size(); ++i)
        plain[i] = plain_score(*job.query, plain_shuffle(*job.subject, job.first + i));
      EXPECT_EQ(std::vector(job.scores.begin(), job.scores.end()), plain) << "job " << &job - jobs_.data();
      highest = std::max(highest, std::ranges::max(plain));
      cells += job.cells_a_shuffle() * static_cast<double>(plain.size());
    }
    EXPECT_EQ(counted, cells);
    return highest;
  }

  /// One letter throughout, so that every shuffle scores `each` times `length`.
  void add_run(std::size_t length, std::int8_t each, align::GapCosts gaps, std::size_t shuffles) {
    align::Profile query{{align::ScoreRow{each}}, std::vector<std::uint32_t>(length), gaps, -4, each};
    add(std::move(query), {Codes(length), 0, false, 0}, 0, shuffles);
  }

 private:
  std::deque<align::Profile> queries_;
  std::deque<align::Subject> subjects_;
  std::deque<std::vector<std::int32_t>> scores_;
  std::vector<align::Job> jobs_;
};

}  // namespace lanewise::test
