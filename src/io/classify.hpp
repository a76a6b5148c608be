// Making a category, a date or a text column from the cells that were not numbers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/text_run.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

/// Fills the column from its runs, in order. Returns a warning, or nothing: for a column that is nearly
/// numeric, it names the line of `text` that spoils it.
std::string classify_text(Column& column, std::vector<TextRun> runs, std::string_view text, char decimal);

}  // namespace lanewise
