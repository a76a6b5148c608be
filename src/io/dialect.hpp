// How a text table is written, worked out from its first records.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "io/source.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

struct Dialect {
  char delimiter = ',';
  char decimal = '.';
  /// One for each column, empty where the file gives none.
  std::vector<std::string> names;
  /// Whether the column held only numbers and gaps in the first records.
  std::vector<bool> numeric;
  /// Whether all those numbers were small whole ones, which float32 holds exactly in half the memory.
  bool only_counts = true;
  /// Offsets of the record that set the width, and of the first data row.
  std::size_t first_record = 0;
  std::size_t body = 0;
};

/// True for NaN too.
inline bool is_count(double value) {
  // Adding and taking away 2^52 rounds to a whole number, in a way that vectorises.
  const double size = std::abs(value);
  return !((size > 0x1p24) | (std::abs(size + 0x1p52 - 0x1p52 - size) > 0));
}

/// Notes each guess that could be wrong, with the option that overrides it.
Dialect find_dialect(const Source& text, const ReadOptions& options, Executor& executor);

}  // namespace lanewise
