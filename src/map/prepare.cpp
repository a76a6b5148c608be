#include "map/prepare.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/statistics.hpp"
#include "io/cells.hpp"
#include "io/column_names.hpp"
#include "io/sparse.hpp"
#include "map/select.hpp"
#include "map/units.hpp"

namespace lanewise {
namespace {

/// What `Scale::automatic` comes to for these columns.
Scale choose_scale(const Table& table, const std::vector<std::size_t>& columns,
                   const std::vector<ColumnSummary>& summaries, Executor& executor) {
  const Units units = judge_units(table, columns, executor);
  if (units == Units::mixed) return Scale::automatic;
  const auto has_negative = [&](std::size_t c) { return summaries[c].min < 0; };
  if (units == Units::counts && std::ranges::none_of(columns, has_negative)) return Scale::counts;
  if (columns.size() > 1) {
    executor.note(fmt::format(
        "Used the {} columns unscaled, as they seem to share one unit (--scale standard scales them).",
        columns.size()));
  }
  return Scale::none;
}

/// For each of the table's columns; unset where its skew is to decide.
std::vector<std::optional<bool>> find_logged(const Table& table, const MapOptions& options) {
  if (!options.log) return std::vector<std::optional<bool>>(table.columns.size());
  if (options.scale == Scale::counts && !options.log->empty())
    throw InputError("--scale counts takes the logarithm of every column; leave out --log");
  std::vector<std::optional<bool>> logged(table.columns.size(), false);
  for (const std::string& name : *options.log) {
    const std::size_t c = find_column(table, name, "--log");
    if (table.columns[c].type != ColumnType::number)
      throw InputError(
          fmt::format("{}: --log needs numbers, but '{}' has none", table.source, excerpt(name)));
    logged[c] = true;
  }
  return logged;
}

Ingredient encode_category(const Column& column, bool has_gaps, std::size_t most_levels) {
  Ingredient ingredient{column.name, {}, {}, column.levels.size() > most_levels};
  std::vector<std::uint32_t> kept = commonest_levels(column, most_levels).levels;
  std::ranges::sort(kept);
  for (const std::uint32_t level : kept) ingredient.levels.push_back(column.levels[level]);
  if (has_gaps) ingredient.levels.emplace_back();
  return ingredient;
}

double usual_total(const Table& table, const std::vector<std::size_t>& columns) {
  std::vector<double> totals = row_totals(table, columns);
  std::erase(totals, 0.0);
  return totals.empty() ? 1 : quantile(totals, 0.5);
}

}  // namespace

Features prepare(const Table& table, const MapOptions& options, Executor& executor, Ranks& ranks) {
  const std::vector<ColumnSummary> summaries = summarize(table, ranks, executor);
  const auto columns = select_columns(table, summaries, options, options.scale != Scale::none, executor);
  const auto logged = find_logged(table, options);
  Recipe recipe;
  recipe.scale = options.scale;
  // A logarithm changes the unit.
  if (recipe.scale == Scale::automatic && std::ranges::count(logged, true) == 0)
    recipe.scale = choose_scale(table, columns, summaries, executor);
  if (recipe.scale == Scale::counts) recipe.row_total = usual_total(table, columns);
  recipe.keeps_zeros = is_sparse(table);
  recipe.estimates_gaps = options.fill == Fill::estimate;

  std::vector<std::size_t> most_levels(table.columns.size(), most_encoded_levels);
  for (const std::string& name : options.keep)
    most_levels[find_column(table, name, "--keep")] = most_kept_levels;
  const bool scales = recipe.scale == Scale::automatic || recipe.scale == Scale::standard;
  recipe.ingredients = executor.map_chunks(columns.size(), 1, [&](std::size_t i, std::size_t) {
    const std::size_t c = columns[i];
    const Column& column = table.columns[c];
    const bool has_gaps = summaries[c].missing > 0;
    if (column.type == ColumnType::category) return encode_category(column, has_gaps, most_levels[c]);
    const bool is_measured = scales || has_gaps || logged[c] == true;
    return Ingredient{column.name,
                      {},
                      is_measured ? measure_scaling(column, table.rows, recipe.scale, logged[c]) : Scaling()};
  });
  return follow(std::move(recipe), table, columns, summaries, executor);
}

}  // namespace lanewise
