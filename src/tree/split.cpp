// A column's tally gives the class counts left of every cut; vectors then score all cuts at once, in
// float64 so that counts stay exact. The tally's scattered increments, one a cell, bind it.
#include "tree/split.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/split.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

/// `left` is classes x cuts, and every cut also gets `extra`. A score is the sum over both sides of
/// (squared class counts) / rows, which is highest where Gini impurity is lowest; 0 if a side is too small.
void score_cuts(const Matrix<double>& left, const std::vector<double>& extra,
                const std::vector<double>& totals, double min_leaf, double* scores) {
  const hn::CappedTag<double, 8> d;
  const auto all = hn::Set(d, std::accumulate(totals.begin(), totals.end(), 0.0));
  const auto least = hn::Set(d, min_leaf);
  for (std::size_t cut = 0; cut < left.columns(); cut += hn::Lanes(d)) {
    auto left_rows = hn::Zero(d), left_squares = hn::Zero(d), right_squares = hn::Zero(d);
    for (std::size_t c = 0; c < totals.size(); ++c) {
      const auto on_left = hn::Add(hn::Load(d, left[c] + cut), hn::Set(d, extra[c]));
      const auto on_right = hn::Sub(hn::Set(d, totals[c]), on_left);
      left_rows = hn::Add(left_rows, on_left);
      left_squares = hn::MulAdd(on_left, on_left, left_squares);
      right_squares = hn::MulAdd(on_right, on_right, right_squares);
    }
    const auto right_rows = hn::Sub(all, left_rows);
    const auto score = hn::Add(hn::Div(left_squares, hn::Max(left_rows, least)),
                               hn::Div(right_squares, hn::Max(right_rows, least)));
    hn::Store(hn::IfThenElseZero(hn::Ge(hn::Min(left_rows, right_rows), least), score), d, scores + cut);
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(score_cuts);

namespace {

struct Cut {
  double score = 0;
  /// The last rank on the left, and the next that occurs (the same if none does).
  std::uint32_t rank = 0, next_rank = 0;
  bool missing_left = false;
  /// The left side is every cell that is not missing.
  bool takes_all = false;
};

Cut best_cut(const RankedColumn& column, const Tally& counts, const std::vector<double>& totals,
             double min_leaf) {
  const std::size_t classes = totals.size(), present = counts.ranks.size();
  if (present == 0) return {};
  // A category's last cut is an extra one, with all its levels on the left.
  const std::size_t cuts = present + (column.categorical ? 1 : 0);
  Matrix<double> left(classes, round_up(cuts, 8), 0.0);
  for (std::size_t c = 0; c < classes; ++c) {
    std::uint32_t running = 0;
    for (std::size_t i = 0; i < present; ++i) {
      running += counts.counts[i * classes + c];
      left[c][i] = column.categorical ? counts.counts[i * classes + c] : running;
    }
    left[c][cuts - 1] = running;
  }
  Cut best;
  Buffer<double> scores(left.columns());
  std::vector<double> extra(classes);
  for (const bool missing_left : {false, true}) {
    if (missing_left && std::ranges::max(counts.missing) == 0) break;
    if (missing_left) extra.assign(counts.missing.begin(), counts.missing.end());
    HWY_DYNAMIC_DISPATCH(score_cuts)(left, extra, totals, min_leaf, scores.data());
    const std::size_t i = std::max_element(scores.data(), scores.data() + cuts) - scores.data();
    if (scores[i] > best.score) {
      best = {scores[i], counts.ranks[std::min(i, present - 1)], counts.ranks[std::min(i + 1, present - 1)],
              missing_left, i + 1 == cuts};
    }
  }
  return best;
}

}  // namespace

std::optional<Condition> find_split(std::span<const RankedColumn> columns,
                                    std::span<const std::uint32_t> rows, const Labeled& target,
                                    std::size_t min_leaf, const Executor& executor) {
  std::vector<double> totals(target.classes);
  for (const std::uint32_t row : rows) ++totals[target.labels[row]];
  std::vector<Cut> cuts(columns.size());
  executor.parallel_for(
      columns.size(), ceil_div(1 << 16, rows.size() + 256), [&](std::size_t begin, std::size_t end) {
        for (std::size_t c = begin; c < end; ++c) {
          cuts[c] =
              best_cut(columns[c], tally(columns[c], rows, target), totals, static_cast<double>(min_leaf));
        }
      });
  const auto best = std::ranges::max_element(cuts, {}, &Cut::score);
  if (best == cuts.end() || best->score == 0) return std::nullopt;

  Condition condition;
  condition.column = best - cuts.begin();
  condition.missing_passes = best->missing_left;
  const RankedColumn& column = columns[condition.column];
  if (!column.categorical) {
    condition.threshold = best->takes_all
                              ? INFINITY
                              : threshold_between(column.values[best->rank], column.values[best->next_rank]);
  } else if (best->takes_all) {
    condition.inside_passes = false;
  } else {
    condition.codes = {static_cast<std::int32_t>(column.values[best->rank])};
  }
  return condition;
}

}  // namespace lanewise
#endif
