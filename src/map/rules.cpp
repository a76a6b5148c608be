#include "map/rules.hpp"

#include <algorithm>

#include "map/rule_search.hpp"

namespace lanewise {
namespace {

// Four conditions are pinned down long before this many rows; all the others then serve the measuring.
constexpr std::size_t most_learning_rows = 10'000;
constexpr std::size_t fewest_from_a_cluster = 30;

/// Two thirds of each cluster, or its share of the cap.
std::vector<std::uint32_t> learning_rows(const Groups& clusters, const Random& random) {
  std::vector<std::uint32_t> rows;
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    const std::size_t size = clusters[c].size();
    const std::size_t share =
        std::max(fewest_from_a_cluster, size * most_learning_rows / clusters.members().size());
    for (const std::uint32_t i : random.stream(c).sample(size, std::min((2 * size + 1) / 3, share))) {
      rows.push_back(clusters[c][i]);
    }
  }
  std::ranges::sort(rows);
  return rows;
}

}  // namespace

std::vector<Rule> explain_clusters(const Table& table, const Features& features, const Groups& clusters,
                                   const Random& random, const Executor& executor) {
  const std::vector<std::uint32_t> learning = learning_rows(clusters, random);
  std::vector<bool> learnt_from(table.rows);
  for (const std::uint32_t row : learning) learnt_from[row] = true;
  std::vector<std::size_t> cluster_of(table.rows);
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    for (const std::uint32_t row : clusters[c]) cluster_of[row] = c;
  }
  const auto ranked = executor.map_chunks(features.columns.size(), 1, [&](std::size_t i, std::size_t) {
    return rank_column(table.columns[features.columns[i]], learning);
  });
  const auto column_of = [&](const Condition& c) -> const Column& {
    return table.columns[features.columns[c.column]];
  };

  executor.progress("rules", 0);
  return executor.map_chunks(clusters.size(), 1, [&](std::size_t cluster, std::size_t) {
    std::vector<std::uint32_t> is_member(learning.size());
    for (std::size_t i = 0; i < learning.size(); ++i)
      is_member[i] = cluster_of[learning[i]] == cluster ? 1 : 0;
    const std::vector<Condition> conditions = find_rule(ranked, is_member, executor);

    Rule rule;
    rule.cluster = cluster;
    rule.held_out = clusters[cluster].size() > 1;
    for (const Condition& condition : conditions) {
      rule.text += (rule.text.empty() ? "" : " and ") +
                   condition.text(column_of(condition), features.has_gaps[condition.column]);
      rule.columns.push_back(features.columns[condition.column]);
    }
    if (conditions.empty()) rule.text = "all rows";
    double hits = 0, selected = 0, members = 0;
    for (std::size_t row = 0; row < table.rows; ++row) {
      if (rule.held_out && learnt_from[row]) continue;
      const bool member = cluster_of[row] == cluster;
      const bool passes =
          std::ranges::all_of(conditions, [&](const Condition& c) { return c.holds(column_of(c), row); });
      members += member ? 1 : 0;
      selected += passes ? 1 : 0;
      hits += member && passes ? 1 : 0;
    }
    rule.precision = hits / std::max(selected, 1.0);
    rule.recall = hits / members;
    return rule;
  });
}

}  // namespace lanewise
