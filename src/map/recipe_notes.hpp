// Telling users what was done to their columns, and how to choose otherwise.
#pragma once

#include "map/recipe.hpp"

namespace lanewise {

void note_recipe(const Table& table, const Features& features, const std::vector<ColumnSummary>& summaries,
                 Executor& executor);

/// For unscaled columns with names, if one in large units drowns the others.
void note_uneven_spans(const Features& features, Executor& executor);

}  // namespace lanewise
