#include "tree/tree.hpp"

#include <fmt/core.h>
#include <rapidcheck.h>

#include "support/data.hpp"
#include "support/targets.hpp"
#include "tree/split.hpp"

namespace lanewise::test {
namespace {

LANEWISE_TARGET_SUITE(TreeSplit);

std::vector<RankedColumn> rank_all(const Table& table) {
  std::vector<RankedColumn> ranked;
  for (const Column& column : table.columns) ranked.push_back(rank_column(column, all_indices(table.rows)));
  return ranked;
}

/// Gini impurity times rows, over both sides; infinite if a side is empty.
double impurity(const Table& table, const Condition& split, const std::vector<std::uint32_t>& rows,
                const Labeled& target) {
  double total = 0;
  for (const bool side : {false, true}) {
    std::vector<double> counts(target.classes);
    double size = 0;
    for (const auto row : rows) {
      if (split.holds(table.columns[split.column], row) == side) ++counts[target.labels[row]], ++size;
    }
    if (size == 0) return INFINITY;
    for (const double count : counts) total += count * (1 - count / size);
  }
  return total;
}

TEST_P(TreeSplit, EqualsTheBestOfABruteForceSearch) {
  EXPECT_TRUE(rc::check([] {
    const Random random(*rc::gen::arbitrary<std::uint64_t>());
    const std::size_t classes = 2 + random.below(4, 0);
    std::string text = "whole,real,kind\n1,0.5,a\n1,0.5,b\n1,0.5,c\n";
    for (std::size_t i = 1; i < 200; ++i) {
      const auto or_gap = [&](const std::string& cell, int c) {
        return random.stream(c).below(6, i) == 0 ? "NA" : cell;
      };
      text += fmt::format("{},{},{}\n", or_gap(fmt::format("{}", random.below(5, i)), 0),
                          or_gap(fmt::format("{}", random.normal(i)), 1),
                          or_gap({"abc"[random.stream(3).below(3, i)]}, 2));
    }
    const Table table = parse_table(text);
    std::vector<std::uint32_t> labels(table.rows);
    for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = random.stream(4).below(classes, i);
    const Labeled target{labels, classes};
    const auto rows = random.sample(table.rows, *rc::gen::inRange(5, 100));
    const auto ranked = rank_all(table);

    double best = INFINITY;
    for (std::size_t c = 0; c < 3; ++c) {
      for (const bool missing_passes : {false, true}) {
        best = std::min(best, impurity(table, {c, INFINITY, {0, 1, 2}, true, missing_passes}, rows, target));
        for (const double value : ranked[c].values) {
          const Condition split{c, value, {static_cast<std::int32_t>(value)}, true, missing_passes};
          best = std::min(best, impurity(table, split, rows, target));
        }
      }
    }
    const Condition found = find_split(ranked, rows, target, 1, Executor()).value();
    RC_ASSERT(std::abs(impurity(table, found, rows, target) - best) < 1e-9);
  }));
}

/// The conditions on the way to each leaf of a tree on one column.
std::vector<std::string> leaf_texts(const std::string& cells, const std::vector<std::uint32_t>& labels) {
  const Table table = parse_table("x\n" + cells);
  const Tree tree = grow_tree(rank_all(table), {labels, 3}, {}, Executor());
  std::vector<std::string> texts;
  for (std::size_t node = 0; node < tree.size(); ++node) {
    if (tree[node].split) continue;
    texts.emplace_back();
    for (const Condition& condition : path_to(tree, node))
      texts.back() += condition.text(table.columns[0], cells.ends_with("NA")) + ";";
  }
  return texts;
}

using Texts = std::vector<std::string>;

// scikit-learn issue 27782.
TEST(Tree, SplitsValuesThatFloat32CannotTellApart) {
  EXPECT_EQ(leaf_texts("1e-9\n3e-9", {0, 1}), (Texts{"x <= 2e-09;", "x > 2e-09;"}));
  EXPECT_EQ(leaf_texts("1700000000\n1700000001", {0, 1}), (Texts{"x <= 1700000000;", "x > 1700000000;"}));
}

// scikit-learn issue 28175.
TEST(Tree, PrintsThresholdsInFull) {
  EXPECT_EQ(leaf_texts(".001\n.002\n.003", {0, 1, 2}),
            (Texts{"x <= 0.0015;", "x > 0.0015;x <= 0.0025;", "x > 0.0015;x > 0.0025;"}));
}

// scikit-learn issue 26887.
TEST(Tree, SaysThatAValueIsMissing) {
  EXPECT_EQ(leaf_texts("1\n2\nNA\nNA", {0, 0, 1, 1}), (Texts{"x is not missing;", "x is missing;"}));
}

TEST(Tree, AThresholdAlwaysSeparatesItsNeighbors) {
  for (std::size_t i = 0; i < 3000; ++i) {
    const double low = std::bit_cast<double>(Random(1).bits(i));
    const double high = i % 2 == 0 ? std::nextafter(low, INFINITY) : std::bit_cast<double>(Random(2).bits(i));
    if (!(low < high) || std::isinf(low) || std::isinf(high)) continue;
    const double threshold = threshold_between(low, high);
    ASSERT_TRUE(low <= threshold && threshold < high) << low << " " << high;
  }
}

}  // namespace
}  // namespace lanewise::test
