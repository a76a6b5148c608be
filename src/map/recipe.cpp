#include "map/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/buffer.hpp"
#include "base/view.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/match.hpp"
#include "io/sparse.hpp"
#include "map/recipe_notes.hpp"

namespace lanewise {
namespace {

constexpr std::int32_t unseen_level = -1;

/// Each row's place in `levels`.
std::vector<std::int32_t> find_levels(const Column& column, std::size_t rows,
                                      const std::vector<std::string>& levels) {
  std::vector<std::int32_t> places = match_levels(column, rows, levels);
  const auto count = static_cast<std::int32_t>(levels.size());
  for (std::int32_t& place : places) {
    if (place == Column::missing_code) place = levels.back().empty() ? count - 1 : count;
    if (place == count) place = unseen_level;
  }
  return places;
}

void note_unseen(const Column& column, const std::vector<std::int32_t>& places, Executor& executor) {
  const auto first = std::ranges::find(places, unseen_level);
  if (first == places.end()) return;
  const std::string text = cell_text(column, first - places.begin());
  executor.note(
      fmt::format("In '{}', {} cell(s) have none of the reference's categories and count as unlike all; the "
                  "first is {} in "
                  "data row {}.",
                  excerpt(column.name), std::ranges::count(places, unseen_level),
                  text.empty() ? "a gap" : fmt::format("'{}'", excerpt(text)), first - places.begin() + 1));
}

/// Makes the matrix, dense or sparse, with the same numbers either way.
class Cook {
 public:
  Cook(const Table& table, const Features& features, Executor& executor)
      : table_(table), features_(features), recipe_(features.recipe), executor_(executor) {
    places_ = executor.map_chunks(recipe_.ingredients.size(), 1, [&](std::size_t i, std::size_t) {
      const std::vector<std::string>& levels = recipe_.ingredients[i].levels;
      return levels.empty() ? std::vector<std::int32_t>() : find_levels(column(i), table.rows, levels);
    });
    for (std::size_t i = 0; i < places_.size(); ++i) {
      if (!recipe_.ingredients[i].has_rest) note_unseen(column(i), places_[i], executor);
    }
    if (recipe_.scale == Scale::counts) totals_ = row_totals(table, features.columns);
    // Two rows that differ do so in two of the 0/1 columns.
    if (recipe_.scale == Scale::automatic) mark_ = category_step / std::numbers::sqrt2;
  }

  /// Gaps that are to be estimated stay NaN.
  Matrix<double> dense() const {
    Matrix<double> matrix(table_.rows, features_.names.size());
    executor_.parallel_for(table_.rows, 64, [&](std::size_t begin, std::size_t end) {
      std::fill(matrix[begin], matrix[end], 0.0);
      std::vector<double> values(end - begin);
      for (std::size_t i = 0, out = 0; i < places_.size(); out += width(i++)) {
        if (!places_[i].empty()) {
          for (std::size_t row = begin; row < end; ++row) {
            if (places_[i][row] != unseen_level) matrix[row][out + places_[i][row]] = mark_;
          }
          continue;
        }
        // A column of nothing but gaps may have been read as any type.
        std::ranges::fill(values, NAN);
        if (column(i).type == ColumnType::number) read_numbers(column(i), begin, end, values.data());
        const double shift = shift_of(i);
        for (std::size_t row = begin; row < end; ++row)
          matrix[row][out] = number(i, row, values[row - begin]) - shift;
      }
    });
    return matrix;
  }

  SparseRows sparse() const {
    const auto list = [&](const auto& add) {
      for (std::size_t i = 0, out = 0; i < places_.size(); out += width(i++)) {
        executor_.check_cancelled();
        if (!places_[i].empty()) {
          for (std::size_t row = 0; row < table_.rows; ++row) {
            if (places_[i][row] != unseen_level) add(row, out + places_[i][row], mark_);
          }
        } else if (column(i).type == ColumnType::number) {
          for_each_nonzero(column(i), [&](std::size_t row, double value) { add(row, out, value); });
        } else {
          for (std::size_t row = 0; row < table_.rows; ++row) add(row, out, NAN);
        }
      }
    };
    SparseRows matrix(table_.rows, features_.names.size(), list);
    std::vector<std::size_t> ingredient_of;
    std::vector<double> shifts;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      ingredient_of.resize(ingredient_of.size() + width(i), i);
      shifts.push_back(shift_of(i));
    }
    executor_.parallel_for(table_.rows, 256, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        const std::int32_t* out = matrix.columns(row).data();
        for (double& value : matrix.values(row)) {
          const std::size_t i = ingredient_of[*out++];
          if (places_[i].empty()) value = number(i, row, value) - shifts[i];
        }
      }
    });
    return matrix;
  }

 private:
  const Column& column(std::size_t i) const { return table_.columns[features_.columns[i]]; }
  std::size_t width(std::size_t i) const {
    return std::max<std::size_t>(recipe_.ingredients[i].levels.size(), 1);
  }
  double shift_of(std::size_t i) const { return recipe_.keeps_zeros ? number(i, 0, 0) : 0; }

  double number(std::size_t i, std::size_t row, double value) const {
    const Scaling& scaling = recipe_.ingredients[i].scaling;
    if (std::isnan(value) && !recipe_.estimates_gaps) value = scaling.median;
    if (recipe_.scale == Scale::none) return scaling.compress(value);
    if (recipe_.scale != Scale::counts) return scaling.prepared(value);
    return totals_[row] == 0 ? 0 : std::log1p(value / totals_[row] * recipe_.row_total);
  }

  const Table& table_;
  const Features& features_;
  const Recipe& recipe_;
  const Executor& executor_;
  /// For each ingredient that is a category, each row's level.
  std::vector<std::vector<std::int32_t>> places_;
  std::vector<double> totals_;
  double mark_ = 1;
};

void require_counts(const Table& table, const Features& features,
                    const std::vector<ColumnSummary>& summaries) {
  for (std::size_t i = 0; i < features.columns.size(); ++i) {
    const std::size_t c = features.columns[i];
    if (!features.recipe.ingredients[i].levels.empty() || !(summaries[c].min < 0)) continue;
    throw InputError(
        fmt::format("{}: column '{}' has {}, which is no count; --ignore it, or give another --scale",
                    table.source, excerpt(table.columns[c].name), summaries[c].min));
  }
}

/// The columns as a view of the table's own matrix, if they lie in order in one and need no change.
std::optional<MatrixView> view_in_place(const Table& table, const Features& features) {
  const auto& columns = features.columns;
  if (!table.matrix || features.recipe.scale != Scale::none || columns.back() >= table.matrix->columns)
    return std::nullopt;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Ingredient& ingredient = features.recipe.ingredients[i];
    if (columns[i] != columns[0] + i || features.has_gaps[i] || !ingredient.levels.empty() ||
        ingredient.scaling.log_unit != 0)
      return std::nullopt;
  }
  MatrixView view = column_of(*table.matrix, columns[0]);
  view.columns = columns.size();
  return view;
}

}  // namespace

std::vector<double> row_totals(const Table& table, const std::vector<std::size_t>& columns) {
  std::vector<double> totals(table.rows);
  for (const std::size_t c : columns) {
    for_each_nonzero(table.columns[c],
                     [&](std::size_t row, double value) { totals[row] += std::isnan(value) ? 0 : value; });
  }
  return totals;
}

Features follow(Recipe recipe, const Table& table, std::vector<std::size_t> columns,
                const std::vector<ColumnSummary>& summaries, Executor& executor) {
  Features features;
  features.recipe = std::move(recipe);
  features.columns = std::move(columns);
  for (const std::size_t c : features.columns) features.has_gaps.push_back(summaries[c].missing > 0);
  for (const Ingredient& ingredient : features.recipe.ingredients) {
    const ColumnSummary& own = summaries[features.columns[features.spans.size()]];
    features.spans.push_back(
        own.min < own.max ? ingredient.scaling.compress(own.max) - ingredient.scaling.compress(own.min) : 0);
    if (ingredient.levels.empty()) features.names.push_back(ingredient.name);
    for (const std::string& level : ingredient.levels)
      features.names.push_back(ingredient.name + "=" + level);
  }
  if (const auto view = view_in_place(table, features)) {
    features.matrix = *view;
    return features;
  }
  if (features.recipe.scale == Scale::counts) require_counts(table, features, summaries);
  const bool stays_sparse =
      features.recipe.keeps_zeros && is_worth_keeping_sparse(columns_at(table, features.columns), table.rows);
  features.recipe.estimates_gaps &= !stays_sparse && features.names.size() <= GapModel::most_columns;
  note_recipe(table, features, summaries, executor);
  const Cook cook(table, features, executor);
  const auto keep = [&](auto matrix) {
    const auto kept = std::make_shared<decltype(matrix)>(std::move(matrix));
    features.matrix = kept->view();
    features.storage = kept;
  };
  if (stays_sparse) {
    keep(cook.sparse());
    return features;
  }
  Matrix<double> matrix = cook.dense();
  if (features.recipe.estimates_gaps &&
      std::ranges::any_of(matrix.values(), [](double value) { return std::isnan(value); })) {
    if (!features.recipe.gaps) features.recipe.gaps = std::make_shared<GapModel>(matrix.view(), executor);
    features.recipe.gaps->fill(matrix, executor);
  }
  keep(std::move(matrix));
  return features;
}

}  // namespace lanewise
