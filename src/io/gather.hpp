// Columns that must hold numbers.
#pragma once

#include "base/buffer.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

/// Throws if a cell is neither a number nor missing.
void require_numbers(const Table& table, const Column& column);

/// These number columns side by side. Throws if a cell is missing or infinite.
Matrix<double> gather_numbers(const Table& table, const std::vector<std::size_t>& columns);

}  // namespace lanewise
