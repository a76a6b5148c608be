#include "map/match.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/indices.hpp"
#include "io/cells.hpp"
#include "io/column_names.hpp"
#include "io/gather.hpp"
#include "io/match.hpp"
#include "map/select.hpp"

namespace lanewise {
namespace {

std::vector<std::size_t> match_by_order(const Table& table, const Table& reference, const Features& prepared,
                                        Executor& executor) {
  const std::size_t count = table.columns.size(), used = prepared.columns.size();
  if (count != reference.columns.size() && count != used) {
    throw InputError(
        fmt::format("{}: this has {} columns, but {} has {} and uses {}; without names, they can only be "
                    "matched by order",
                    table.source, count, reference.source, reference.columns.size(), used));
  }
  if (has_names(table) || has_names(reference)) {
    executor.note(fmt::format("Matched the columns by their order, as {} has no names.",
                              (has_names(table) ? reference : table).source));
  }
  if (count != used) return prepared.columns;
  const auto all = all_indices(count);
  return {all.begin(), all.end()};
}

std::vector<std::size_t> match_by_name(const Table& table, const Table& reference, const Features& prepared,
                                       const std::vector<std::size_t>& withheld) {
  const std::vector<std::size_t> places = match_names(column_names(reference), column_names(table));
  std::vector<bool> known(table.columns.size());
  for (const std::size_t c : withheld) known[c] = true;
  for (const std::size_t c : places) {
    if (c != no_match) known[c] = true;
  }
  std::vector<std::size_t> columns, missing, unknown;
  for (std::size_t c = 0; c < known.size(); ++c) {
    if (!known[c] && !table.columns[c].is_annotation) unknown.push_back(c);
  }
  for (const std::size_t c : prepared.columns) {
    columns.push_back(places[c]);
    if (places[c] == no_match) missing.push_back(c);
  }
  if (!missing.empty()) {
    throw InputError(fmt::format(
        "{}: this lacks {} of {}{}; add or rename columns, or give the --ignore and --label of the first run",
        table.source, list_columns(reference, missing), reference.source,
        unknown.empty() ? "" : ", and has " + list_columns(table, unknown)));
  }
  if (!unknown.empty()) {
    throw InputError(fmt::format("{}: this has {}, which {} lacks; leave such columns out with --ignore",
                                 table.source, list_columns(table, unknown), reference.source));
  }
  return columns;
}

}  // namespace

std::vector<std::size_t> match_names(const std::vector<std::string>& wanted,
                                     const std::vector<std::string>& among) {
  std::vector<std::size_t> places(wanted.size(), no_match);
  std::vector<bool> taken(among.size());
  for (const bool any_case : {false, true}) {
    const auto key = [&](const std::string& name) { return any_case ? lower_case(name) : name; };
    std::unordered_map<std::string, std::size_t> free;
    for (std::size_t i = 0; i < among.size(); ++i) {
      if (taken[i]) continue;
      if (const auto [twin, is_new] = free.try_emplace(key(among[i]), i); !is_new) twin->second = no_match;
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const auto found = places[i] == no_match ? free.find(key(wanted[i])) : free.end();
      if (found == free.end() || found->second == no_match) continue;
      taken[places[i] = std::exchange(found->second, no_match)] = true;
    }
  }
  return places;
}

std::vector<std::string> column_names(const Table& table) {
  std::vector<std::string> names(table.columns.size());
  std::ranges::transform(table.columns, names.begin(), &Column::name);
  return names;
}

bool has_column(const Table& table, const std::string& name) {
  return match_names({name}, column_names(table))[0] != no_match;
}

bool has_names(const Table& table) {
  return std::ranges::any_of(table.columns,
                             [](const Column& c) { return !c.is_annotation && !is_unnamed(c.name); });
}

Features prepare_like(const Table& table, const Table& reference, const Features& prepared,
                      const MapOptions& options, Executor& executor) {
  std::vector<std::size_t> withheld;
  withheld.reserve(options.ignore.size() + 1);
  for (const std::string& name : options.ignore) withheld.push_back(find_column(table, name, "--ignore"));
  if (!options.label.empty()) withheld.push_back(find_column(table, options.label, "--label"));
  const std::vector<std::size_t> columns =
      (has_names(table) && has_names(reference)) || (table.ends_at_last_entry && reference.ends_at_last_entry)
          ? match_by_name(table, reference, prepared, withheld)
          : match_by_order(table, reference, prepared, executor);
  const std::vector<ColumnSummary> summaries = summarize(table, executor);
  Recipe recipe = prepared.recipe;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Ingredient& ingredient = recipe.ingredients[i];
    if (!ingredient.levels.empty()) continue;
    const Column& column = table.columns[columns[i]];
    const ColumnSummary& summary = summaries[columns[i]];
    require_numbers(table, column);
    if (column.type != ColumnType::number && summary.missing < table.rows) {
      throw InputError(
          fmt::format("{}: column '{}' is not read as numbers; check --decimal with `lanewise inspect`",
                      table.source, excerpt(column.name)));
    }
    if (summary.infinite > 0) refuse_infinities(table, column);
    if (summary.missing == 0) continue;
    if (!prepared.has_gaps[i]) {
      const Column& original = reference.columns[prepared.columns[i]];
      ingredient.scaling.median = measure_scaling(original, reference.rows, Scale::none, false).median;
    }
    recipe.estimates_gaps &= prepared.names.size() <= GapModel::most_columns;
    if (recipe.estimates_gaps && !recipe.gaps)
      recipe.gaps = std::make_shared<GapModel>(*prepared.matrix.dense(), executor);
  }
  return follow(std::move(recipe), table, columns, summaries, executor);
}

}  // namespace lanewise
