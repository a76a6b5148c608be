#include "map/prepare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/buffer.hpp"
#include "base/indices.hpp"
#include "base/random.hpp"
#include "base/statistics.hpp"
#include "base/view.hpp"
#include "io/cells.hpp"
#include "map/select.hpp"

namespace lanewise {
namespace {

/// How one number column is filled and scaled.
struct Scaling {
  double median = 0;
  double mean = 0;
  double deviation = 1;
  /// The usual range, in deviations from the mean.
  double low_fence = -INFINITY, high_fence = INFINITY;

  double standardize(double value) const { return (value / 2 - mean / 2) / deviation * 2; }

  /// Beyond the fences distance grows only as a logarithm, so one wild cell cannot take over the map.
  double tame(double z) const {
    const double inside = std::clamp(z, low_fence, high_fence);
    return z == inside
               ? z
               : inside + std::copysign(std::log1p(std::min(std::abs(z - inside), 1e300)), z - inside);
  }
};

std::vector<double> present_values(const Column& column, const std::vector<std::uint32_t>& rows) {
  std::vector<double> values;
  values.reserve(rows.size());
  for (const std::uint32_t row : rows) {
    if (const double value = value_at(column.numbers, row); !std::isnan(value)) values.push_back(value);
  }
  return values;
}

/// With `fenced`, values far outside the middle 90% count as if at the fence.
Scaling measure(std::vector<double> values, bool fenced) {
  Scaling scaling;
  if (values.empty()) return scaling;
  scaling.median = quantile(values, 0.5);
  double low = -INFINITY, high = INFINITY;
  if (fenced) {
    const double bottom = quantile(values, 0.05), top = quantile(values, 0.95);
    if (top > bottom && values.size() > 20)
      std::tie(low, high) = std::pair(bottom - 3 * (top - bottom), top + 3 * (top - bottom));
  }
  // Halved offsets in units of the largest cannot overflow, and neither can their squares.
  double unit = 0, sum = 0, squares = 0;
  for (double& value : values) {
    value = std::clamp(value, low, high) / 2 - scaling.median / 2;
    unit = std::max(unit, std::abs(value));
  }
  scaling.mean = scaling.median;
  if (unit == 0) return scaling;
  const auto count = static_cast<double>(values.size());
  for (const double value : values) sum += value / unit;
  for (const double value : values) squares += (value / unit - sum / count) * (value / unit - sum / count);
  scaling.mean = (scaling.median / 2 + sum / count * unit) * 2;
  scaling.deviation = std::sqrt(squares / count) * unit * 2;
  scaling.low_fence = scaling.standardize(low);
  scaling.high_fence = scaling.standardize(high);
  return scaling;
}

std::string without_digits(std::string name) {
  std::erase_if(name, is_digit);
  return name;
}

/// Pixels, embeddings and principal components: one numbered series of columns with like spreads.
bool share_one_unit(const Table& table, const std::vector<std::size_t>& columns, const Executor& executor) {
  const std::string stem = without_digits(table.columns[columns[0]].name);
  for (const std::size_t c : columns) {
    if (table.columns[c].type != ColumnType::number || without_digits(table.columns[c].name) != stem)
      return false;
  }
  const auto rows = Random(0).sample(table.rows, 1000);
  auto deviations = executor.map_chunks(columns.size(), 1, [&](std::size_t i, std::size_t) {
    std::vector<double> values = present_values(table.columns[columns[i]], rows);
    const bool varies = std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
    return varies ? measure(std::move(values), true).deviation : 0.0;
  });
  std::erase(deviations, 0.0);
  if (deviations.empty()) return true;
  const double largest = std::ranges::max(deviations);
  if (columns.size() < 16) return largest <= 5 * std::ranges::min(deviations);
  // A long series may fall steadily, as principal components do, or have quiet members, as an image's
  // corners.
  const auto rises = [](double a, double b) { return b > 1.5 * a; };
  return std::ranges::adjacent_find(deviations, rises) == deviations.end() ||
         largest <= 4 * quantile(deviations, 0.5);
}

void note_changes(const Table& table, const Features& features, const std::vector<ColumnSummary>& summaries,
                  const std::vector<Scaling>& scalings, Scale scale, Executor& executor) {
  std::vector<std::size_t> numbers, filled, tamed, encoded;
  std::size_t gaps = 0;
  for (std::size_t i = 0; i < features.columns.size(); ++i) {
    const std::size_t c = features.columns[i];
    (table.columns[c].type == ColumnType::number ? numbers : encoded).push_back(c);
    if (table.columns[c].type != ColumnType::number) continue;
    if (summaries[c].missing > 0) filled.push_back(c);
    gaps += summaries[c].missing;
    const Scaling& s = scalings[i];
    if (s.standardize(summaries[c].min) < s.low_fence || s.standardize(summaries[c].max) > s.high_fence)
      tamed.push_back(c);
  }
  if (scale != Scale::none && !numbers.empty()) {
    executor.note(fmt::format(
        "Scaled {} number column(s) to the same spread, so that their units do not matter.", numbers.size()));
  }
  if (!tamed.empty()) executor.note(fmt::format("Pulled in far outliers of {}.", list_columns(table, tamed)));
  if (!filled.empty()) {
    executor.note(
        fmt::format("Filled {} gap(s) with the column's median in {}.", gaps, list_columns(table, filled)));
  }
  if (!encoded.empty()) {
    executor.note(
        fmt::format("Encoded as one 0/1 column for each category: {}.", list_columns(table, encoded)));
  }
}

Matrix<double> fill_matrix(const Table& table, const Features& features, const std::vector<Scaling>& scalings,
                           Scale scale, const Executor& executor) {
  Matrix<double> matrix(table.rows, features.names.size());
  executor.parallel_for(table.rows, 64, [&](std::size_t begin, std::size_t end) {
    std::fill(matrix[begin], matrix[end], 0.0);
    std::vector<double> values(end - begin);
    for (std::size_t i = 0, out = 0; i < features.columns.size(); ++i) {
      const Column& column = table.columns[features.columns[i]];
      if (column.type == ColumnType::category) {
        for (std::size_t row = begin; row < end; ++row) {
          const std::int32_t code = column.codes[row];
          matrix[row][out + (code == Column::missing_code ? column.levels.size() : code)] = 1;
        }
        out += column.levels.size() + (features.has_gaps[i] ? 1 : 0);
        continue;
      }
      read_column(column.numbers, 0, begin, end, values.data());
      for (std::size_t row = begin; row < end; ++row) {
        const double value = std::isnan(values[row - begin]) ? scalings[i].median : values[row - begin];
        matrix[row][out] = scale == Scale::none ? value : scalings[i].tame(scalings[i].standardize(value));
      }
      ++out;
    }
  });
  return matrix;
}

/// The columns as a view of the table's own matrix, if they lie side by side in one and have no gaps.
std::optional<MatrixView> view_in_place(const Table& table, const Features& features) {
  const auto& columns = features.columns;
  if (!table.matrix || columns.back() >= table.matrix->columns ||
      columns.back() - columns[0] + 1 != columns.size() || std::ranges::count(features.has_gaps, true) > 0) {
    return std::nullopt;
  }
  MatrixView view = column_of(*table.matrix, columns[0]);
  view.columns = columns.size();
  return view;
}

}  // namespace

Features prepare(const Table& table, const MapOptions& options, Executor& executor) {
  const std::vector<ColumnSummary> summaries = summarize(table, executor);
  Features features;
  features.columns = select_columns(table, summaries, options, options.scale != Scale::none, executor);
  for (const std::size_t c : features.columns) {
    const Column& column = table.columns[c];
    features.has_gaps.push_back(summaries[c].missing > 0);
    if (column.type == ColumnType::number) features.names.push_back(column.name);
    for (const std::string& level : column.levels) features.names.push_back(column.name + "=" + level);
    if (!column.levels.empty() && summaries[c].missing > 0) features.names.push_back(column.name + "=");
  }

  Scale scale = options.scale;
  if (scale == Scale::automatic && share_one_unit(table, features.columns, executor)) {
    executor.note(fmt::format(
        "Used the {} column(s) unscaled, as they seem to share one unit (--scale standard scales them).",
        features.columns.size()));
    scale = Scale::none;
  }
  if (const auto view = view_in_place(table, features); view && scale == Scale::none) {
    features.matrix = *view;
    return features;
  }

  const auto rows = all_indices(table.rows);
  const auto scalings = executor.map_chunks(features.columns.size(), 1, [&](std::size_t i, std::size_t) {
    const Column& column = table.columns[features.columns[i]];
    const bool needed = column.type == ColumnType::number && (scale != Scale::none || features.has_gaps[i]);
    return needed ? measure(present_values(column, rows), scale == Scale::automatic) : Scaling();
  });
  note_changes(table, features, summaries, scalings, scale, executor);
  const auto matrix =
      std::make_shared<Matrix<double>>(fill_matrix(table, features, scalings, scale, executor));
  features.matrix = matrix->view();
  features.storage = matrix;
  return features;
}

}  // namespace lanewise
