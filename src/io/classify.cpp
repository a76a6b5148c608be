#include "io/classify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "io/cells.hpp"
#include "io/records.hpp"

namespace lanewise {
namespace {

/// In a column of mostly numbers, the first cell that is not one.
std::string_view stray_cell(const Column& column, char decimal) {
  int balance = 0;
  for (std::size_t r = 0; r < column.cells.size(); r += ceil_div(column.cells.size(), 100)) {
    if (!column.cells[r].empty())
      balance += parse_number(column.cells[r], decimal) || is_code(column.cells[r]) ? 1 : -1;
  }
  if (balance <= 0) return {};
  const auto stray = std::ranges::find_if(
      column.cells, [&](std::string_view cell) { return !cell.empty() && !parse_number(cell, decimal); });
  return stray == column.cells.end() ? std::string_view() : *stray;
}

void encode_if_category(Column& column) {
  std::unordered_map<std::string_view, std::int32_t> known;
  std::vector<std::int32_t> codes;
  std::vector<std::string> levels;
  std::size_t present = 0;
  codes.reserve(column.cells.size());
  for (const std::string_view cell : column.cells) {
    if (cell.empty()) {
      codes.push_back(Column::missing_code);
      continue;
    }
    const auto [entry, is_new] = known.try_emplace(cell, static_cast<std::int32_t>(levels.size()));
    if (is_new) levels.emplace_back(cell);
    if (levels.size() > max_levels) return;
    codes.push_back(entry->second);
    ++present;
  }
  if (2 * levels.size() > present) return;
  column = {std::move(column.name), ColumnType::category, {}, std::move(codes), std::move(levels), {}};
}

void note_case_twins(const Column& column, Executor& executor) {
  std::unordered_map<std::string, std::string_view> folded;
  for (const std::string& level : column.levels) {
    if (const auto [twin, is_new] = folded.try_emplace(lower_case(level), level); !is_new) {
      executor.note(
          fmt::format("In column '{}', '{}' and '{}' differ only in case and count as two categories.",
                      excerpt(column.name), excerpt(twin->second), excerpt(level)));
      return;
    }
  }
}

}  // namespace

void classify_text(std::vector<Column>& columns, std::string_view text, char decimal, Executor& executor) {
  const auto strays = executor.map_chunks(columns.size(), 1, [&](std::size_t c, std::size_t) {
    Column& column = columns[c];
    if (column.type != ColumnType::text) return std::string_view();
    std::ranges::replace_if(column.cells, is_missing, std::string_view());
    const std::string_view stray = stray_cell(column, decimal);
    if (std::ranges::all_of(column.cells,
                            [](std::string_view cell) { return cell.empty() || is_date(cell); })) {
      column.type = ColumnType::date;
    } else {
      encode_if_category(column);
    }
    return stray;
  });
  constexpr std::size_t most_notes = 5;
  for (std::size_t c = 0, noted = 0; c < columns.size() && noted < most_notes; ++c) {
    note_case_twins(columns[c], executor);
    if (strays[c].empty()) continue;
    ++noted;
    const bool in_text = std::less_equal()(text.data(), strays[c].data()) &&
                         std::less()(strays[c].data(), text.data() + text.size());
    executor.note(
        fmt::format("Column '{}' is not read as numbers, because {} has '{}'{}.", excerpt(columns[c].name),
                    in_text ? fmt::format("line {}", line_at(text, strays[c].data() - text.data())) : "it",
                    excerpt(strays[c]),
                    is_code(strays[c]) ? ", which looks like a code" : "; correct or empty such cells"));
  }
}

}  // namespace lanewise
