// Telling categories and dates from free text.
#pragma once

#include <string_view>
#include <vector>

#include "base/executor.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

/// A text column is a category if it has at most this many values, and each appears twice on average.
constexpr std::size_t max_levels = 1000;

/// Sets the type of each text column and empties its missing cells. Notes columns that are nearly numeric,
/// with the line in `text` that spoils them.
void classify_text(std::vector<Column>& columns, std::string_view text, char decimal, Executor& executor);

}  // namespace lanewise
