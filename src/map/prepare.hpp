// From a table's columns to a matrix of numbers that distances make sense on.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "io/summary.hpp"
#include "lanewise/map.hpp"

namespace lanewise {

struct Features {
  /// The table's own memory where nothing had to change.
  MatrixView matrix;
  std::shared_ptr<const void> storage;
  /// For each of the matrix's columns.
  std::vector<std::string> names;
  /// The table's columns that went into it, and whether each has missing cells.
  std::vector<std::size_t> columns;
  std::vector<bool> has_gaps;
};

/// Selects columns, fills gaps, scales numbers and encodes categories, and notes all that it did.
/// Without scaling, constant columns stay, so that centres have the table's columns.
Features prepare(const Table& table, const MapOptions& options, Executor& executor);

}  // namespace lanewise
