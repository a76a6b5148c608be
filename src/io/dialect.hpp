// How a text table is written, worked out from its first records.
#pragma once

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
  /// Offsets of the record that set the width, and of the first data row.
  std::size_t first_record = 0;
  std::size_t body = 0;
};

/// Notes each guess that could be wrong, with the option that overrides it.
Dialect find_dialect(const Source& text, const ReadOptions& options, Executor& executor);

}  // namespace lanewise
