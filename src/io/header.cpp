#include "io/header.hpp"

#include <set>
#include <span>

namespace lanewise {

Start find_start(const Sample& sample, std::size_t body_width) {
  const auto& records = sample.records;
  const std::vector<bool> numeric = sample.numeric_columns();
  const auto fits = [&](const Record& r) {
    return r.trimmed_width() <= sample.width && r.cells.size() >= body_width;
  };
  const auto rank = [&](const Record& record) {
    std::set<std::string_view> words;
    for (std::size_t c = 0; c < std::min(sample.width, record.cells.size()); ++c) {
      if (numeric[c] && is_word(record.cells[c])) words.insert(record.cells[c]);
    }
    return std::tuple(words.size(), record.filled(), !record.is_comment());
  };
  const auto is_series = [&](std::size_t r) {
    const auto below = std::span(records).subspan(r + 1);
    const auto& cells = records[r].cells;
    return records[r].counts_up() &&
           2 * std::ranges::count_if(below, &Record::counts_up) < std::ssize(below) &&
           (cells.size() > 3 || cells[0] == "0" || cells[0].empty() || is_word(cells[0]));
  };

  std::optional<std::size_t> header, misfit;
  std::size_t r = 0;
  for (; r < records.size(); ++r) {
    const Record& record = records[r];
    if (!fits(record)) {
      if (record.has_numbers() && !record.is_comment())
        return {header.value_or(misfit.value_or(r)), header || misfit};
      if (!record.is_title()) misfit = r;
    } else if (std::get<0>(rank(record)) > 0 || (!header && is_series(r))) {
      // Below a header of years, one stray word is a fault in the data and not a better header.
      if (header && is_series(*header) && std::get<0>(rank(record)) < 2) break;
      if (!header || rank(record) > rank(records[*header])) header = r;
    } else if (header || !record.is_title() || sample.width == 1) {
      break;
    }
  }
  if (header) return {*header, true};
  r = std::min(r, records.size() - 1);
  if (std::ranges::count(numeric, true) == 0) return {r, true};
  // With no header below them, rows that only looked like titles are data.
  while (r > 0 && fits(records[r - 1])) --r;
  if (misfit) return {*misfit, true};
  // R leaves out the first header cell, so two columns have a header of one.
  if (r > 0 && body_width == 2 && !records[r - 1].is_comment()) return {r - 1, true};
  return {r, false};
}

}  // namespace lanewise
