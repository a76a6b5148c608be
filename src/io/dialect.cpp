#include "io/dialect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "io/header.hpp"

namespace lanewise {
namespace {

char choose_delimiter(const Source& text, const ReadOptions& options) {
  char best = ',';
  double best_share = 0;
  for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
    // Commas and blanks are common inside cells, so they must do clearly better than what came before.
    const double lead = delimiter == ' ' ? 0.5 : delimiter == ',' ? 0.2 : 0;
    const Sample sample(text, delimiter);
    if (sample.width < 2) continue;
    if (delimiter == ' ' && std::ranges::count(sample.numeric_columns(), true) == 0) continue;
    if (delimiter == options.decimal && sample.width == 2 && sample.records[0].cells.size() == 1) return ';';
    const double share = static_cast<double>(sample.support) / static_cast<double>(2 * sample.records.size());
    if (best_share == 0 || share > best_share + lead)
      std::tie(best, best_share) = std::pair(delimiter, share);
  }
  return best;
}

/// None if no number has a point or a comma.
std::optional<char> judge_decimal(std::span<const Record> body, char delimiter, Executor& executor) {
  std::size_t points = 0, commas = 0;
  std::string_view doubtful;
  for (const Record& record : body) {
    for (const std::string_view cell : record.cells) {
      if (cell.find_first_of(".,") == std::string_view::npos) continue;
      const auto with_point = parse_number(cell, '.'), with_comma = parse_number(cell, ',');
      if (with_point && with_comma) doubtful = cell;
      points += with_point && !with_comma ? 1 : 0;
      commas += with_comma && !with_point ? 1 : 0;
    }
  }
  if (points > 0 || commas > 0) return commas > points ? ',' : '.';
  if (doubtful.empty()) return std::nullopt;
  const bool has_comma = doubtful.find(',') != std::string_view::npos;
  const char decimal = has_comma && delimiter == ';' ? ',' : '.';
  if (has_comma || delimiter == ';') {
    executor.note(fmt::format("'{}' is ambiguous and was read as {}; pass --decimal '{}' if that is wrong.",
                              doubtful, parse_number(doubtful, decimal).value_or(0),
                              decimal == '.' ? ',' : '.'));
  }
  return decimal;
}

char choose_decimal(const Source& text, std::span<const Record> body, char delimiter, Executor& executor) {
  if (const auto decimal = judge_decimal(body, delimiter, executor)) return *decimal;
  if (delimiter == ',' || body.empty()) return '.';
  // The first rows may hold only whole numbers, so judge again from the first comma between digits.
  const std::string_view bytes = text.bytes;
  const auto digit_at = [&](std::size_t at) { return at < bytes.size() && is_digit(bytes[at]); };
  std::size_t comma = bytes.find(',', body.back().end);
  while (comma != std::string_view::npos && !(digit_at(comma - 1) && digit_at(comma + 1)))
    comma = bytes.find(',', comma + 1);
  if (comma == std::string_view::npos) return '.';
  return judge_decimal(Sample(text, delimiter, bytes.find_last_of("\r\n", comma) + 1).records, delimiter,
                       executor)
      .value_or('.');
}

std::vector<std::string> read_names(const Record& header, std::size_t body_width, std::size_t line,
                                    Executor& executor) {
  std::vector<std::string> names(header.cells.begin(), header.cells.end());
  if (names[0].starts_with("# ")) names[0].erase(0, 2);
  if (names.size() + 1 == body_width) {
    executor.note(
        fmt::format("The header on line {} is one cell short; took the first column as row names, as R "
                    "writes them. Check that the names fit their columns.",
                    line));
    names.insert(names.begin(), "");
  }
  names.resize(std::max(header.trimmed_width(), std::min(names.size(), body_width)));
  return names;
}

}  // namespace

Dialect find_dialect(const Source& text, const ReadOptions& options, Executor& executor) {
  Dialect dialect;
  dialect.delimiter = options.delimiter ? *options.delimiter : choose_delimiter(text, options);
  const Sample sample(text, dialect.delimiter);
  const auto& records = sample.records;
  if (records.empty())
    throw InputError(fmt::format("{}, line 1: the file is empty; it needs rows", text.name));
  if (sample.width > max_columns) {
    throw InputError(fmt::format("{}: a line has more than the limit of {} columns", text.name, max_columns));
  }
  // Delimiters that only trail the rows make no column.
  std::size_t body_width = 1;
  for (const Record& record : records) {
    if (record.cells.size() == sample.width) body_width = std::max(body_width, record.trimmed_width());
  }

  const Start start = find_start(sample, body_width);

  const Record& first = records[start.record];
  const std::size_t line = line_at(text.bytes, first.begin);
  if (start.record > 0) executor.note(fmt::format("Skipped the title or comments above line {}.", line));
  const bool has_header = options.header.value_or(start.is_header);
  if (!options.header && (!has_header || first.has_numbers())) {
    executor.note(fmt::format("Read line {} as {}; pass --header {} if that is wrong.", line,
                              has_header ? "the header" : "data, not as a header",
                              has_header ? "no" : "yes"));
  }
  dialect.first_record = first.begin;
  dialect.body = has_header ? first.end : first.begin;
  dialect.names = has_header ? read_names(first, body_width, line, executor)
                             : std::vector<std::string>(first.cells.size());

  const auto body = std::span(records).subspan(start.record + (has_header ? 1 : 0));
  dialect.decimal =
      options.decimal ? *options.decimal : choose_decimal(text, body, dialect.delimiter, executor);
  dialect.numeric.assign(dialect.names.size(), true);
  for (const Record& record : body) {
    for (std::size_t c = 0; c < std::min(record.cells.size(), dialect.names.size()); ++c) {
      const std::optional<double> value = parse_number(record.cells[c], dialect.decimal);
      if (!value && !is_missing(record.cells[c])) dialect.numeric[c] = false;
      if (value && !is_count(*value)) dialect.only_counts = false;
    }
  }
  return dialect;
}

}  // namespace lanewise
