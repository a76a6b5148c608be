#include "map/recipe_notes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/indices.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/column_names.hpp"

namespace lanewise {
namespace {

/// Nothing tells such rows apart, so they make a group of their own that means nothing.
void note_empty_rows(const Table& table, const Features& features, const std::vector<std::size_t>& numbers,
                     Executor& executor) {
  std::vector<std::size_t> gaps(table.rows);
  for (const std::size_t c : numbers)
    for_each_nonzero(table.columns[c],
                     [&](std::size_t row, double value) { gaps[row] += std::isnan(value) ? 1 : 0; });
  const auto first = std::ranges::find(gaps, numbers.size());
  if (first == gaps.end()) return;
  executor.note(fmt::format("{} row(s) have no number in the columns used, so {}; the first is data row {}.",
                            std::ranges::count(gaps, numbers.size()),
                            numbers.size() < features.columns.size() ? "only their categories place them"
                                                                     : "their place and cluster mean nothing",
                            first - gaps.begin() + 1));
}

}  // namespace

void note_uneven_spans(const Features& features, Executor& executor) {
  constexpr std::size_t most_columns = 100;
  constexpr double uneven = 30;
  const auto name = [&](std::size_t i) { return excerpt(features.recipe.ingredients[i].name); };
  const auto span = [&](std::size_t i) { return features.spans[i]; };
  std::vector<std::uint32_t> order = all_indices(features.spans.size());
  std::erase_if(order, [&](std::size_t i) { return !(span(i) > 0) || is_unnamed(name(i)); });
  if (order.size() < 2 || order.size() > most_columns) return;
  std::ranges::stable_sort(order, {}, span);
  const std::size_t widest = order.back(), usual = order[(order.size() - 1) / 2];
  if (span(widest) < uneven * span(usual)) return;
  executor.note(
      fmt::format("'{}' spans {:.3g} and '{}' only {:.3g}, so the one drowns the other; --scale auto evens "
                  "them, and --scale none silences this.",
                  name(widest), span(widest), name(usual), span(usual)));
}

void note_recipe(const Table& table, const Features& features, const std::vector<ColumnSummary>& summaries,
                 Executor& executor) {
  const Recipe& recipe = features.recipe;
  std::vector<std::size_t> numbers, logged, filled, tamed, encoded, cut;
  std::size_t gaps = 0;
  for (std::size_t i = 0; i < features.columns.size(); ++i) {
    const std::size_t c = features.columns[i];
    const Ingredient& ingredient = recipe.ingredients[i];
    (ingredient.levels.empty() ? numbers : encoded).push_back(c);
    if (ingredient.has_rest) cut.push_back(c);
    if (!ingredient.levels.empty()) continue;
    if (summaries[c].missing > 0) filled.push_back(c);
    gaps += summaries[c].missing;
    const Scaling& s = ingredient.scaling;
    if (s.log_unit != 0) logged.push_back(c);
    if (s.standardize(s.compress(summaries[c].min)) < s.low_fence ||
        s.standardize(s.compress(summaries[c].max)) > s.high_fence)
      tamed.push_back(c);
  }
  const auto note = [&](std::string_view text, const std::vector<std::size_t>& columns) {
    if (!columns.empty()) executor.note(fmt::format("{}: {}.", text, list_columns(table, columns)));
  };
  if (recipe.scale == Scale::counts) {
    executor.note(
        fmt::format("Took the {} number column(s) as counts: each row was scaled to a total of {:g}, and "
                    "logarithms were taken "
                    "(--scale none or standard does neither).",
                    numbers.size(), recipe.row_total));
  } else if (recipe.scale != Scale::none && !numbers.empty()) {
    executor.note(
        fmt::format("Scaled {} number column(s) to the same spread, so that their units do not matter "
                    "(--scale none keeps them).",
                    numbers.size()));
  }
  note("Took logarithms, so that a few large values do not decide all (--log none, or --log A,B)", logged);
  note("Pulled in far outliers (--scale standard leaves them)", tamed);
  note(fmt::format("Filled {} gap(s) {}", gaps,
                   recipe.estimates_gaps
                       ? "with estimates from the rest of the row (--fill median takes the column's)"
                       : "with the column's median"),
       filled);
  if (!filled.empty() && filled.size() == numbers.size()) note_empty_rows(table, features, numbers, executor);
  note("Used as categories, where rows either agree or differ (--ignore leaves one out)", encoded);
  note("Told only the commonest values apart", cut);
}

}  // namespace lanewise
