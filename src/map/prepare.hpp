// From a table's columns to a matrix of numbers that distances make sense on.
#pragma once

#include "lanewise/map.hpp"
#include "map/recipe.hpp"

namespace lanewise {

/// Selects columns, fills gaps, scales numbers and encodes categories, and notes all that it did.
/// Without scaling, constant columns stay, so that centres have the table's columns.
Features prepare(const Table& table, const MapOptions& options, Executor& executor,
                 Ranks& ranks = Ranks::alone());

}  // namespace lanewise
