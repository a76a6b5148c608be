// The first records of a text table, and the features of them that its dialect is judged by.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <vector>

#include "io/cells.hpp"
#include "io/records.hpp"
#include "io/source.hpp"

namespace lanewise {

constexpr std::size_t sample_records = 200;
constexpr std::size_t sample_bytes = 1 << 17;

inline bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }
inline bool is_word(std::string_view cell) { return !is_missing(cell) && !is_number(cell) && !is_code(cell); }

struct Record {
  std::size_t begin = 0, end = 0;
  std::vector<std::string_view> cells;

  std::size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
  std::size_t trimmed_width() const {
    std::size_t width = cells.size();
    while (width > 0 && cells[width - 1].empty()) --width;
    return width;
  }
  bool is_comment() const { return cells[0].starts_with('#'); }
  bool is_title() const { return is_comment() || (filled() == 1 && is_word(cells[0])); }
  bool has_numbers() const { return 2 * std::ranges::count_if(cells, is_number) >= std::ssize(cells); }

  /// Whether its numbers are rising years, or count up by one as column numbers do.
  bool counts_up() const {
    std::vector<double> values;
    for (const std::string_view cell : cells) {
      if (const auto value = parse_number(cell, '.')) values.push_back(*value);
    }
    if (values.size() < 2) return false;
    const bool years = values[0] >= 1800 && values.back() <= 2100;
    const auto breaks = [&](double a, double b) {
      return a != std::floor(a) || (years ? b <= a : b != a + 1);
    };
    return std::ranges::adjacent_find(values, breaks) == values.end();
  }
};

/// The first records that are not blank, as one delimiter cuts them.
struct Sample {
  Sample(const Source& text, char cut_at, std::size_t offset = 0) : delimiter(cut_at) {
    CellScanner scanner(text.bytes, offset, delimiter, spill);
    std::map<std::size_t, std::size_t> widths;
    while (records.size() < sample_records &&
           (scanner.offset() < offset + sample_bytes || records.size() < 10) &&
           scanner.start_record(text.bytes.size())) {
      Record record{scanner.offset(), 0, {}};
      while (scanner.has_cell() && record.cells.size() <= max_columns) record.cells.push_back(scanner.cell());
      record.end = scanner.offset();
      if (record.filled() == 0 && !scanner.unclosed()) continue;
      if (!record.is_comment()) ++widths[record.cells.size()];
      records.push_back(std::move(record));
    }
    // Lone cells may be titles, so each counts for half.
    for (const auto& [cells, count] : widths) {
      if (const std::size_t votes = cells == 1 ? count : 2 * count; votes >= support) {
        std::tie(width, support) = std::pair(cells, votes);
      }
    }
    if (widths.empty() && !records.empty()) width = records.back().cells.size();
  }

  /// For each column, whether its cells are mostly numbers in the later records, below any title or header.
  std::vector<bool> numeric_columns() const {
    std::vector<int> balance(width);
    for (std::size_t r = records.size() / 2; r < records.size(); ++r) {
      for (std::size_t c = 0; c < std::min(width, records[r].cells.size()); ++c) {
        balance[c] += is_word(records[r].cells[c]) ? -1 : is_missing(records[r].cells[c]) ? 0 : 2;
      }
    }
    std::vector<bool> numeric(width);
    for (std::size_t c = 0; c < width; ++c) numeric[c] = balance[c] > 0;
    return numeric;
  }

  char delimiter;
  std::deque<std::string> spill;
  std::vector<Record> records;
  /// The commonest number of cells, and how common it is.
  std::size_t width = 1, support = 0;
};

}  // namespace lanewise
