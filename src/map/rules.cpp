#include "map/rules.hpp"

#include <algorithm>

#include "io/summary.hpp"
#include "map/rule_search.hpp"
#include "map/screen.hpp"

namespace lanewise {
namespace {

// Four conditions are pinned down long before this many rows; all the others then serve the measuring.
constexpr std::size_t most_learning_rows = 10'000;
constexpr std::size_t fewest_from_a_cluster = 30;
// Below this, holding a third back would both weaken the rules and leave their scores to luck.
constexpr std::size_t most_rows_to_cross_validate = 1500;
constexpr std::size_t folds = 10;

using Rows = std::vector<std::uint32_t>;
using Conditions = std::vector<Condition>;

struct Trial {
  Rows learning;
  Rows held_out;
};

struct Score {
  double hits = 0, selected = 0, members = 0;
};

/// Two thirds of each cluster, or its share of the cap, against the rest.
Trial split_once(const Groups& clusters, const Random& random) {
  const std::size_t rows = clusters.members().size();
  std::vector<bool> learns(rows);
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    const std::size_t size = clusters[c].size();
    const std::size_t share = std::max(fewest_from_a_cluster, size * most_learning_rows / rows);
    for (const std::uint32_t i : random.stream(c).sample(size, std::min((2 * size + 1) / 3, share))) {
      learns[clusters[c][i]] = true;
    }
  }
  Trial trial;
  for (std::uint32_t row = 0; row < rows; ++row)
    (learns[row] ? trial.learning : trial.held_out).push_back(row);
  return trial;
}

/// Each cluster's rows are shuffled and dealt to the folds in turn.
std::vector<Trial> split_into_folds(const Groups& clusters, const Random& random) {
  std::vector<Trial> trials(std::min(folds, clusters.members().size()));
  for (std::size_t c = 0, dealt = 0; c < clusters.size(); ++c) {
    Rows rows(clusters[c].begin(), clusters[c].end());
    std::ranges::sort(rows, {}, [&](std::uint32_t row) { return random.bits(row); });
    for (const std::uint32_t row : rows) {
      const std::size_t own = dealt++ % trials.size();
      for (std::size_t t = 0; t < trials.size(); ++t)
        (t == own ? trials[t].held_out : trials[t].learning).push_back(row);
    }
  }
  return trials;
}

class Explainer {
 public:
  Explainer(const Table& table, const Features& features, const Groups& clusters, const Executor& executor)
      : table_(table),
        features_(features),
        clusters_(clusters.size()),
        cluster_of_(clusters.keys()),
        executor_(executor) {}

  /// A rule for each cluster.
  std::vector<Conditions> learn(const Rows& rows) const {
    const Rows tried = screen_columns(table_, features_.columns, rows, cluster_of_, clusters_, executor_);
    const auto ranked = executor_.map_chunks(tried.size(), 1, [&](std::size_t i, std::size_t) {
      return rank_column(table_.columns[features_.columns[tried[i]]], rows);
    });
    for (const std::size_t c : features_.columns)
      Trace::count_bytes(stored_bytes(table_.columns[c]) * rows.size() / table_.rows);
    return executor_.map_chunks(clusters_, 1, [&](std::size_t cluster, std::size_t) {
      Rows is_member(rows.size());
      for (std::size_t i = 0; i < rows.size(); ++i) is_member[i] = cluster_of_[rows[i]] == cluster ? 1 : 0;
      Conditions rule = find_rule(ranked, is_member, executor_);
      for (Condition& condition : rule) condition.column = tried[condition.column];
      return rule;
    });
  }

  void add_score(const Conditions& rule, std::size_t cluster, const Rows& rows, Score& score) const {
    for (const std::uint32_t row : rows) {
      const bool member = cluster_of_[row] == cluster;
      const bool passes =
          std::ranges::all_of(rule, [&](const Condition& c) { return c.holds(column_of(c), row); });
      score.members += member ? 1 : 0;
      score.selected += passes ? 1 : 0;
      score.hits += member && passes ? 1 : 0;
    }
  }

  Rule describe(const Conditions& conditions, std::size_t cluster, const Score& score) const {
    Rule rule{cluster,
              conditions.empty() ? "all rows" : "",
              {},
              score.hits / std::max(score.selected, 1.0),
              score.hits / score.members};
    for (const Condition& condition : conditions) {
      if (!rule.text.empty()) rule.text += " and ";
      rule.text +=
          condition.text(column_of(condition), features_.has_gaps[condition.column], conditions.size() == 1);
      rule.columns.push_back(features_.columns[condition.column]);
    }
    return rule;
  }

 private:
  const Column& column_of(const Condition& condition) const {
    return table_.columns[features_.columns[condition.column]];
  }

  const Table& table_;
  const Features& features_;
  std::size_t clusters_;
  Rows cluster_of_;
  const Executor& executor_;
};

}  // namespace

Explanation explain_clusters(const Table& table, const Features& features, const Groups& clusters,
                             const Random& random, Executor& executor) {
  const Explainer explainer(table, features, clusters, executor);
  const bool cross_validate = table.rows > 1 && table.rows <= most_rows_to_cross_validate;
  const std::vector<Trial> trials =
      cross_validate ? split_into_folds(clusters, random) : std::vector{split_once(clusters, random)};
  std::vector<Score> scores(clusters.size());
  std::vector<Conditions> learnt;
  for (std::size_t t = 0; t < trials.size(); ++t) {
    executor.progress("rules", static_cast<double>(t) / static_cast<double>(trials.size()));
    learnt = explainer.learn(trials[t].learning);
    executor.parallel_for(clusters.size(), 1, [&](std::size_t c, std::size_t) {
      explainer.add_score(learnt[c], c, trials[t].held_out, scores[c]);
    });
  }
  const Rows all_rows = all_indices(table.rows);
  if (cross_validate) {
    learnt = explainer.learn(all_rows);
    executor.note(
        "The table is small, so the rules use all rows, and their precision and recall are cross-validated: "
        "each row was judged by a rule learnt without it.");
  }

  std::vector<Rule> rules;
  for (std::size_t c = 0; c < clusters.size(); ++c) {
    const bool held_out = clusters[c].size() > 1;
    if (!held_out) explainer.add_score(learnt[c], c, all_rows, scores[c] = {});
    rules.push_back(explainer.describe(learnt[c], c, scores[c]));
    rules.back().held_out = held_out;
    for (Condition& condition : learnt[c]) condition.column = features.columns[condition.column];
  }
  return {std::move(rules), std::move(learnt)};
}

}  // namespace lanewise
