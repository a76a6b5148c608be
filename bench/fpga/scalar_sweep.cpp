// The split core's job as scalar software: the best Gini cut among sorted records of ten classes, with the
// sums of squares kept up to date. Prints million records a second, and the cut.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <random>
#include <vector>

namespace {

using Counts = std::array<std::int64_t, 10>;

std::size_t best_cut(const std::vector<std::uint8_t>& records, Counts right) {
  Counts left{};
  std::int64_t left_squares = 0, right_squares = 0;
  for (const std::int64_t count : right) right_squares += count * count;
  double best = 0;
  std::size_t cut = 0;
  for (std::size_t i = 1; i < records.size(); ++i) {
    left_squares += 2 * left[records[i - 1]]++ + 1;
    right_squares -= 2 * right[records[i - 1]]-- - 1;
    const double score = static_cast<double>(left_squares) / static_cast<double>(i) +
                         static_cast<double>(right_squares) / static_cast<double>(records.size() - i);
    if (score > best) best = score, cut = i;
  }
  return cut;
}

}  // namespace

int main() {
  std::vector<std::uint8_t> records(1'000'000);
  std::mt19937 random(records.size());
  Counts totals{};
  for (std::uint8_t& record : records) ++totals[record = random() % totals.size()];
  double rate = 0;
  std::size_t cuts = 0;
  for (int turn = 0; turn < 20; ++turn) {
    std::shuffle(records.begin(), records.end(), random);
    const auto start = std::chrono::steady_clock::now();
    cuts += best_cut(records, totals);
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    rate = std::max(rate, static_cast<double>(records.size()) / time.count());
  }
  std::cout << rate << ' ' << cuts << '\n';
}
