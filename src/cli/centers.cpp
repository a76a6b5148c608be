#include "cli/centers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/indices.hpp"
#include "base/view.hpp"
#include "io/cells.hpp"
#include "io/match.hpp"
#include "io/parse.hpp"
#include "map/match.hpp"

namespace lanewise::cli {
namespace {

/// Without the apostrophe that the writer puts before a name that looks like a formula.
std::vector<std::string> saved_names(const Table& centers) {
  std::vector<std::string> names = column_names(centers);
  for (std::string& name : names) {
    if (name.starts_with('\'') && name.find_first_of("=+-@") == 1) name.erase(0, 1);
  }
  return names;
}

bool is_complete(const std::vector<std::size_t>& places) { return std::ranges::count(places, no_match) == 0; }

Table read_centers(const std::string& path, const std::vector<std::string>& names, Run& run) {
  const Source source = open_source(path, run.executor());
  Table centers = parse_source(source, {}, run.context());
  if (centers.first_line == 0 || has_names(centers)) return centers;
  // Names that are numbers, such as years, look like one more centre.
  std::vector<std::string> first_row;
  first_row.reserve(centers.columns.size());
  for (const Column& column : centers.columns) first_row.push_back(cell_text(column, 0));
  if (!is_complete(match_names(names, first_row))) return centers;
  ReadOptions named;
  named.header = true;
  return parse_source(source, named, run.context());
}

Matrix<double> in_own_order(const Table& centers) {
  const auto all = all_indices(centers.columns.size());
  return gather_numbers(centers, {all.begin(), all.end()});
}

double root_mean_square(const MatrixView& matrix, std::size_t column) {
  std::vector<double> values(matrix.rows);
  read_column(matrix, column, 0, matrix.rows, values.data());
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

bool have_unit_length(const Matrix<double>& centers) {
  return std::ranges::all_of(all_indices(centers.rows()), [&](std::uint32_t c) {
    return std::abs(std::inner_product(centers[c], centers[c + 1], centers[c], 0.0) - 1) < 1e-6;
  });
}

/// A standardised column has mean 0 and variance 1. So its centres lie on both sides of 0, and the nearest on
/// each side multiply to at most 1 in size. Filled gaps, outliers and weights call for some slack.
bool may_be_standardized(const Matrix<double>& centers) {
  constexpr double slack = 0.5, largest_product = 4;
  for (std::size_t column = 0; column < centers.columns(); ++column) {
    double below = INFINITY, above = INFINITY;
    for (std::size_t c = 0; c < centers.rows(); ++c) {
      double& side = centers[c][column] < 0 ? below : above;
      side = std::min(side, std::abs(centers[c][column]));
    }
    if (std::min(below, above) > slack && below * above > largest_product) return false;
  }
  return std::ranges::min(centers.values()) < 0;
}

bool are_in_other_units(const Matrix<double>& centers, const MatrixView& rows) {
  constexpr double factor = 3;
  const auto has_negative = [&](std::uint32_t column) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (value_at(rows, row, column) < 0) return true;
    }
    return false;
  };
  // The length of a row says nothing about centres of directions.
  if (have_unit_length(centers)) return std::ranges::none_of(all_indices(rows.columns), has_negative);
  return std::ranges::any_of(all_indices(rows.columns), [&](std::uint32_t column) {
    const double size = root_mean_square(rows, column),
                 center_size = root_mean_square(centers.view(), column);
    return size > factor * std::max(1.0, center_size) ||
           (rows.rows >= 20 && center_size > 0.25 && factor * size < center_size);
  });
}

}  // namespace

Matrix<double> read_start(const std::string& path, const std::vector<std::string>& names, Run& run) {
  const Table centers = read_centers(path, names, run);
  const std::vector<std::size_t> places = match_names(names, saved_names(centers));
  if (is_complete(places) && places.size() == centers.columns.size()) return gather_numbers(centers, places);
  return in_own_order(centers);
}

Matrix<double> read_saved_centers(const std::string& path, const std::vector<std::string>& names,
                                  bool has_reference, Run& run) {
  const Table centers = read_centers(path, names, run);
  const std::vector<std::string> saved = saved_names(centers);
  const std::vector<std::size_t> places = match_names(names, saved);
  if (is_complete(places) && places.size() == saved.size()) return gather_numbers(centers, places);
  const std::string_view remedy =
      has_reference ? "give the --scale, --ignore, --label and --weights of the run that made them"
                    : "--ignore other columns, and name the clustered table with --reference "
                      "if it had categories or was scaled";
  const bool rows_have_names = !std::ranges::all_of(names, is_unnamed);
  if (!has_names(centers) || !rows_have_names) {
    if (saved.size() != names.size()) {
      throw InputError(fmt::format("{}: the centres have {} columns, but the table gives {}; {}",
                                   centers.source, saved.size(), names.size(), remedy));
    }
    if (has_names(centers) || rows_have_names)
      run.executor().note("Matched the centres' columns by their order, as one of the files has no names.");
    return in_own_order(centers);
  }
  const std::vector<std::size_t> back = match_names(saved, names);
  if (const auto lacking = std::ranges::find(back, no_match); lacking != back.end()) {
    throw InputError(fmt::format("{}: the centres have a column '{}', but the table gives none; {}",
                                 centers.source, excerpt(saved[lacking - back.begin()]), remedy));
  }
  throw InputError(fmt::format("{}: the centres have no column '{}'; {}", centers.source,
                               excerpt(names[std::ranges::find(places, no_match) - places.begin()]), remedy));
}

void require_plain_numbers(const Table& table, const Features& features) {
  for (std::size_t i = 0; i < features.columns.size(); ++i) {
    const Ingredient& ingredient = features.recipe.ingredients[i];
    if (ingredient.levels.empty() && !features.has_gaps[i]) continue;
    throw InputError(
        fmt::format("{}: column '{}' has {}; name the clustered table with --reference, or --ignore the "
                    "column if it was not used",
                    table.source, excerpt(ingredient.name),
                    ingredient.levels.empty() ? "gaps to fill" : "categories to encode"));
  }
}

void check_unscaled(const std::string& path, const Matrix<double>& centers, const MatrixView& rows,
                    Run& run) {
  if (!may_be_standardized(centers)) return;
  if (are_in_other_units(centers, rows)) {
    throw InputError(
        fmt::format("{}: these centres look scaled, and the rows do not; give --reference and the --scale of "
                    "the run that made "
                    "them, or --scale none to use them as they are",
                    path));
  }
  run.executor().note(
      "Took the centres to be in the table's own units; if they were made with --scale, give that and "
      "--reference.");
}

void check_against_reference(const std::string& path, const DataView& reference, KMeansOptions options,
                             bool scale_is_given, Run& run) {
  // The share of the inertia that one more iteration may remove.
  constexpr double doubtful_gain = 0.05, impossible_gain = 0.3;
  Context context = run.context();
  context.device = "cpu";
  options.max_iterations = 1;
  const auto [before, after] = run.executor().timed("check", [&] {
    return std::pair(assign_to_centers(reference, *options.init, {options.metric, options.weights}, context),
                     kmeans(reference, options, context));
  });
  const double rounding =
      1e-12 * std::inner_product(before.centers.begin(), before.centers.end(), before.centers.begin(), 0.0);
  const double gain = (before.inertia - after.inertia) / (before.inertia + rounding);
  if (!(gain > doubtful_gain)) return;
  const std::string_view advice = "give the --scale, --metric and --weights of the run that made them";
  if (gain > impossible_gain && !scale_is_given) {
    throw InputError(
        fmt::format("{}: these are not the centres of the reference's clusters; {}, or --scale none to "
                    "use them as they are",
                    path, advice));
  }
  run.executor().note(
      fmt::format("The centres lie off the middles of the reference's clusters; {}.", advice));
}

}  // namespace lanewise::cli
