// How columns are filled, scaled and encoded, apart from the table that this was learnt from.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "blocks/gaps.hpp"
#include "io/summary.hpp"
#include "map/scaling.hpp"

namespace lanewise {

struct Ingredient {
  std::string name;
  /// A category has a 0/1 column for each of these, where a last "" stands for a gap. A number has none.
  std::vector<std::string> levels;
  /// Measured only if the recipe changes the column or it has gaps.
  Scaling scaling;
  /// The category has rarer values than its levels.
  bool has_rest = false;
};

struct Recipe {
  std::vector<Ingredient> ingredients;
  /// `automatic` only where it scales each column.
  Scale scale = Scale::none;
  /// Under `Scale::counts`, what each row's numbers are made to add up to.
  double row_total = 0;
  /// The columns are not centred, so that a sparse table stays sparse.
  bool keeps_zeros = false;
  bool estimates_gaps = false;
  /// Learnt when it is first needed.
  std::shared_ptr<const GapModel> gaps;
};

struct Features {
  /// The table's own memory where nothing had to change.
  DataView matrix;
  std::shared_ptr<const void> storage;
  /// For each of the matrix's columns.
  std::vector<std::string> names;
  /// The table's columns that went into it, one for each ingredient, and whether each has missing cells.
  std::vector<std::size_t> columns;
  std::vector<bool> has_gaps;
  /// From least to greatest, after any logarithm; 0 for a category.
  std::vector<double> spans;
  Recipe recipe;
};

/// Each row's sum over the number columns among these.
std::vector<double> row_totals(const Table& table, const std::vector<std::size_t>& columns);

/// Notes all that it did. A cell that has none of its ingredient's levels gets 0 in all their columns.
Features follow(Recipe recipe, const Table& table, std::vector<std::size_t> columns,
                const std::vector<ColumnSummary>& summaries, Executor& executor);

}  // namespace lanewise
