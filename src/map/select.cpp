#include "map/select.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/indices.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/column_names.hpp"

namespace lanewise {
namespace {

enum class Use {
  feature,
  withheld,
  annotation,
  id,
  text,
  date,
  timestamp,
  many_levels,
  mostly_empty,
  empty,
  constant
};

bool is_id(const Column& column, const ColumnSummary& summary, std::size_t rows) {
  // Genes and words have every name, such as ID and "no".
  if (column.listed_rows) return false;
  const bool named = is_named_like_id(column.name);
  // A nameless id is a row number: each whole number of a range, once. Few rows could be that by chance.
  const bool fills_range =
      rows >= 20 && summary.missing == 0 && summary.max - summary.min + 1 == static_cast<double>(rows);
  if (!named && !fills_range) return false;
  std::vector<bool> seen(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const double value = number_at(column, row);
    if (!std::isnan(value) && value != std::floor(value)) return false;
    if (named) continue;
    const auto place = static_cast<std::size_t>(value - summary.min);
    if (seen[place]) return false;
    seen[place] = true;
  }
  return true;
}

/// Seconds, or thousandths, millionths or billionths of them, from 1970 to a day between 1990 and 2100.
bool is_timestamp(const Column& column, const ColumnSummary& summary) {
  const std::string name = lower_case(column.name);
  const auto is_in_name = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  const auto fits = [&](double unit) { return summary.min >= 6.3e8 * unit && summary.max <= 4.1e9 * unit; };
  return std::ranges::any_of(std::array{1.0, 1e3, 1e6, 1e9}, fits) &&
         (name == "ts" || name.ends_with("_at") || name.ends_with("_ts") ||
          std::ranges::any_of(std::array{"time", "date", "epoch", "created", "modified"}, is_in_name));
}

/// Many values are no harm if a few of them cover most rows, as with the countries of a shop's customers.
bool has_many_levels(const Column& column) {
  return column.levels.size() > most_encoded_levels && commonest_levels(column, 20).share < 0.75;
}

Use use_of(const Column& column, const ColumnSummary& summary, std::size_t rows, bool drop_constants) {
  if (summary.missing == rows) return Use::empty;
  if (column.is_annotation) return Use::annotation;
  if (column.type == ColumnType::text) return Use::text;
  if (column.type == ColumnType::date) return Use::date;
  if (column.type == ColumnType::category) {
    if (column.levels.size() == 1 && summary.missing == 0) return Use::constant;
    if (is_named_like_id(column.name)) return Use::id;
    return has_many_levels(column) ? Use::many_levels : Use::feature;
  }
  if (summary.infinite > 0) return Use::feature;
  if (drop_constants && summary.min == summary.max) return Use::constant;
  if (is_timestamp(column, summary)) return Use::timestamp;
  return is_id(column, summary, rows) ? Use::id : Use::feature;
}

std::string reason_for(Use use) {
  switch (use) {
    case Use::annotation:
      return "annotations (--label shows one, --keep uses them)";
    case Use::timestamp:
      return "timestamps (--keep uses them)";
    case Use::mostly_empty:
      return "over two thirds empty (--keep uses them)";
    case Use::id:
      return "ids (--keep uses them)";
    case Use::text:
      return "free text";
    case Use::date:
      return "dates";
    case Use::many_levels:
      return fmt::format("categories of over {} values (--keep uses them)", most_encoded_levels);
    case Use::empty:
      return "empty";
    default:
      return "constant";
  }
}

/// Unless most columns are so, as in a table of ratings.
void leave_out_mostly_empty(std::vector<Use>& uses, const std::vector<ColumnSummary>& summaries,
                            std::size_t rows) {
  std::vector<std::size_t> gappy;
  for (std::size_t c = 0; c < uses.size(); ++c) {
    if (uses[c] == Use::feature && 3 * summaries[c].missing > 2 * rows) gappy.push_back(c);
  }
  if (2 * std::ssize(gappy) >= std::ranges::count(uses, Use::feature)) return;
  for (const std::size_t c : gappy) uses[c] = Use::mostly_empty;
}

[[noreturn]] void refuse_table(const Table& table, const std::vector<Use>& uses) {
  const auto text = std::ranges::find(uses, Use::text);
  if (text == uses.end()) {
    throw InputError(
        fmt::format("{}: no column of numbers is left to use, nor two of categories; `lanewise inspect` "
                    "shows how each was read",
                    table.source));
  }
  const Column& column = table.columns[text - uses.begin()];
  const auto cell = std::ranges::find_if(
      column.cells, [](std::string_view c) { return !c.empty() && !parse_number(c, '.'); });
  throw InputError(
      fmt::format("{}, from line {}: no usable column holds numbers; '{}' has text such as '{}'. Check "
                  "--delimiter, --decimal and --header with `lanewise inspect`",
                  table.source, table.first_line, excerpt(column.name),
                  excerpt(cell == column.cells.end() ? column.cells[0] : *cell)));
}

}  // namespace

CommonLevels commonest_levels(const Column& category, std::size_t most) {
  std::vector<double> counts(category.levels.size());
  double present = 0;
  for (const std::int32_t code : category.codes) {
    if (code == Column::missing_code) continue;
    ++counts[code];
    ++present;
  }
  CommonLevels common{all_indices(counts.size())};
  std::ranges::stable_sort(common.levels, std::greater(), [&](std::uint32_t level) { return counts[level]; });
  common.levels.resize(std::min(most, counts.size()));
  for (const std::uint32_t level : common.levels) common.share += counts[level] / present;
  return common;
}

std::vector<std::size_t> select_columns(const Table& table, const std::vector<ColumnSummary>& summaries,
                                        const MapOptions& options, bool drop_constants, Executor& executor,
                                        bool for_tree) {
  std::vector<Use> uses;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    uses.push_back(use_of(table.columns[c], summaries[c], table.rows, drop_constants));
    if (for_tree && (uses.back() == Use::many_levels || uses.back() == Use::timestamp))
      uses.back() = Use::feature;
  }
  for (const std::string& name : options.ignore) uses[find_column(table, name, "--ignore")] = Use::withheld;
  if (!options.label.empty()) uses[find_column(table, options.label, "--label")] = Use::withheld;
  if (drop_constants) leave_out_mostly_empty(uses, summaries, table.rows);
  for (const std::string& name : options.keep) {
    const std::size_t c = find_column(table, name, "--keep");
    if (uses[c] == Use::withheld || uses[c] == Use::empty || uses[c] == Use::constant) continue;
    if (!table.columns[c].cells.empty()) {
      throw InputError(fmt::format("{}: '{}' holds {}, and --keep takes only numbers and categories",
                                   table.source, excerpt(name),
                                   table.columns[c].type == ColumnType::date ? "dates" : "free text"));
    }
    uses[c] = Use::feature;
  }

  std::map<Use, std::vector<std::size_t>> columns;
  for (std::size_t c = 0; c < uses.size(); ++c) columns[uses[c]].push_back(c);
  const auto is_number = [&](std::size_t c) { return table.columns[c].type == ColumnType::number; };
  std::vector<std::size_t> features = columns[Use::feature];
  // A table of nothing but a counter or constants is taken at its word.
  for (const Use use : {Use::id, Use::timestamp, Use::constant}) {
    if (features.empty() && columns[Use::text].empty() && std::ranges::all_of(columns[use], is_number)) {
      features = std::exchange(columns[use], {});
    }
  }
  if (features.size() < (for_tree ? 1 : 2) && std::ranges::none_of(features, is_number))
    refuse_table(table, uses);
  for (const std::size_t c : features) {
    if (summaries[c].infinite > 0) refuse_infinities(table, table.columns[c]);
  }
  for (const auto& [use, left_out] : columns) {
    if (use == Use::feature || use == Use::withheld || left_out.empty()) continue;
    const char* remedy = for_tree && use == Use::text ? " (--keep makes it a category)" : "";
    executor.note(
        fmt::format("Left out as {}{}: {}.", reason_for(use), remedy, list_columns(table, left_out)));
  }
  return features;
}

}  // namespace lanewise
