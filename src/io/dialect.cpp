#include "io/dialect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "io/cells.hpp"
#include "io/records.hpp"

namespace lanewise {
namespace {

constexpr std::size_t sample_records = 200;
constexpr std::size_t sample_bytes = 1 << 17;

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }
bool is_word(std::string_view cell) { return !is_missing(cell) && !is_number(cell) && !is_code(cell); }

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

struct Start {
  std::size_t record;
  bool is_header;
};

/// Finds the header among titles and comments: the record with the most words above columns of numbers.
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
  const auto is_digit = [&](std::size_t at) {
    return at < bytes.size() && bytes[at] >= '0' && bytes[at] <= '9';
  };
  std::size_t comma = bytes.find(',', body.back().end);
  while (comma != std::string_view::npos && !(is_digit(comma - 1) && is_digit(comma + 1)))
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
