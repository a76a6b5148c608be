// Each chunk is parsed on the guess that a record starts after its first line end. A chunk for which that
// line end turns out to lie inside quotes is parsed again. Rows go straight to their place in the table,
// for which the line ends give an upper bound.
#include "io/delimited.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/buffer.hpp"
#include "base/view.hpp"
#include "io/cells.hpp"
#include "io/classify.hpp"
#include "io/dialect.hpp"
#include "io/number_run.hpp"
#include "io/records.hpp"

namespace lanewise {
namespace {

struct Chunk {
  /// It owns the records that start in [begin, end); the last of them ends at `reached`.
  std::size_t begin = 0, end = 0, reached = 0;
  std::size_t first_row = 0, most_rows = 0, rows = 0, empty_rows = 0;
  std::vector<bool> not_numeric;
  bool only_counts = true;
  /// For each column that is not numeric.
  std::vector<TextRun> texts;
  std::deque<std::string> spill;
  struct Fault {
    std::size_t offset, cells;
    bool unclosed;
  };
  std::optional<Fault> fault;
};

/// What a table's views point into.
struct Body {
  Source text;
  std::vector<Chunk> chunks;
  /// The numeric columns are in one of these; the other has no columns.
  Matrix<double> numbers;
  Matrix<float> counts;
  std::size_t rows = 0;
};

std::vector<Chunk> cut_chunks(std::string_view text, const Dialect& dialect, std::size_t chunk_bytes,
                              const Executor& executor) {
  std::vector<Chunk> chunks;
  for (std::size_t begin = dialect.body; begin < text.size(); begin = chunks.back().end) {
    Chunk& chunk = chunks.emplace_back();
    chunk.begin = begin;
    chunk.end = std::min(text.find_first_of("\r\n", begin + chunk_bytes), text.size());
  }
  executor.parallel_for(chunks.size(), 1, [&](std::size_t i, std::size_t) {
    Chunk& chunk = chunks[i];
    std::uint32_t starts = is_line_end(text[chunk.begin]) ? 0 : 1;
    for (std::size_t block = chunk.begin + 1; block < chunk.end; block += 256) {
      // A count that fits a byte lets the compiler use every lane.
      std::uint8_t count = 0;
      const char* const stop = text.data() + std::min(block + 256, chunk.end);
      for (const char* at = text.data() + block; at < stop; ++at) {
        count += ((at[-1] == '\n') | (at[-1] == '\r')) & (*at != '\n') & (*at != '\r');
      }
      starts += count;
    }
    // A whole row has a byte for each column, so short lines cannot claim more memory than they are worth.
    chunk.most_rows = std::min<std::size_t>(starts, (chunk.end - chunk.begin) / dialect.names.size() + 2);
  });
  for (std::size_t i = 1; i < chunks.size(); ++i)
    chunks[i].first_row = chunks[i - 1].first_row + chunks[i - 1].most_rows;
  return chunks;
}

/// For each column, how many numeric ones start there.
std::vector<std::size_t> numeric_runs(const std::vector<bool>& numeric) {
  std::vector<std::size_t> runs(numeric.size() + 1);
  for (std::size_t c = numeric.size(); c-- > 0;) runs[c] = numeric[c] ? runs[c + 1] + 1 : 0;
  return runs;
}

bool narrow_counts(const std::vector<double>& numbers, float* counts) {
  double misfit = 0;
  for (std::size_t c = 0; c < numbers.size(); ++c) {
    counts[c] = static_cast<float>(numbers[c]);
    misfit = is_count(numbers[c]) ? misfit : 1;
  }
  return misfit == 0;
}

void parse_chunk(Body& body, const Dialect& dialect, Chunk& chunk, std::size_t from) {
  const std::size_t width = dialect.names.size();
  const std::vector<std::size_t> numeric = numeric_runs(dialect.numeric);
  const NumberRunParser parse_run = number_run_parser();
  const std::size_t numeric_columns = body.numbers.columns() + body.counts.columns();
  chunk.rows = chunk.empty_rows = 0;
  chunk.only_counts = true;
  chunk.not_numeric.assign(width, false);
  chunk.texts.assign(width - numeric_columns, TextRun(chunk.most_rows));
  chunk.fault.reset();
  CellScanner scanner(body.text.bytes, from, dialect.delimiter, chunk.spill);
  std::vector<std::string_view> texts(chunk.texts.size());
  std::vector<double> numbers(numeric_columns);
  while (scanner.start_record(chunk.end)) {
    const std::size_t record = scanner.offset();
    double* number = numbers.data();
    // A lone "" is how a one-column table spells a missing value.
    bool filled = width == 1 && *scanner.position() == '"';
    std::size_t cells = 0;
    for (std::string_view* text = texts.data(); cells < width && scanner.has_cell(); ++cells) {
      const NumberRun run = numeric[cells] == 0
                                ? NumberRun()
                                : parse_run(body.text.bytes, scanner.position(), dialect.delimiter,
                                            dialect.decimal, numeric[cells], number);
      if (run.count > 0) {
        scanner.end_cell_at(run.stop);
        number += run.count;
        cells += run.count - 1;
        filled = true;
        continue;
      }
      const std::string_view cell = scanner.cell();
      filled = filled || !cell.empty();
      if (numeric[cells] == 0) {
        *text++ = cell;
        continue;
      }
      const std::optional<double> value = is_missing(cell) ? NAN : parse_number(cell, dialect.decimal);
      if (!value) chunk.not_numeric[cells] = true;
      *number++ = value.value_or(NAN);
    }
    for (std::size_t extra = cells + 1; scanner.has_cell(); ++extra) {
      if (!scanner.cell().empty()) cells = extra;
    }
    if (scanner.unclosed() || cells > width || (filled && cells < width)) {
      chunk.fault = {record, cells, scanner.unclosed()};
      return;
    }
    if (!filled) {
      chunk.empty_rows += cells > 1 ? 1 : 0;
      continue;
    }
    const std::size_t row = chunk.first_row + chunk.rows++;
    if (dialect.only_counts) {
      chunk.only_counts &= narrow_counts(numbers, body.counts[row]);
    } else {
      std::ranges::copy(numbers, body.numbers[row]);
    }
    for (std::size_t t = 0; t < texts.size(); ++t) chunk.texts[t].add(texts[t]);
  }
  chunk.reached = scanner.offset();
}

[[noreturn]] void report(const Chunk::Fault& fault, const Source& text, const Dialect& dialect) {
  const std::string place = fmt::format("{}, line {}", text.name, line_at(text.bytes, fault.offset));
  if (fault.unclosed) {
    throw InputError(place +
                     ": a quote opens and is never closed; close it, or check that the file is not cut off");
  }
  const std::size_t width = dialect.names.size();
  const bool is_last = text.bytes.find_first_of("\r\n", fault.offset) == std::string_view::npos;
  throw InputError(
      fmt::format("{}: {} cell{}, but line {} has {}; {}", place, fault.cells, fault.cells == 1 ? "" : "s",
                  line_at(text.bytes, dialect.first_record), width,
                  fault.cells > width ? "put quotes around cells that hold the delimiter, or pass --delimiter"
                  : is_last ? "the file seems to be cut off there, so save it again or delete the line"
                            : "fill in the missing cells or delete the line"));
}

/// Returns false, with the dialect corrected, if later rows belied the first ones.
bool parse_body(Body& body, Dialect& dialect, const Executor& executor) {
  auto& chunks = body.chunks;
  const std::size_t most_rows = chunks.empty() ? 0 : chunks.back().first_row + chunks.back().most_rows;
  const auto numeric = static_cast<std::size_t>(std::ranges::count(dialect.numeric, true));
  body.numbers = Matrix<double>(most_rows, dialect.only_counts ? 0 : numeric);
  body.counts = Matrix<float>(most_rows, dialect.only_counts ? numeric : 0);

  executor.parallel_for(chunks.size(), 1, [&](std::size_t i, std::size_t) {
    parse_chunk(body, dialect, chunks[i], chunks[i].begin);
  });

  const std::vector<bool> guessed = dialect.numeric;
  std::vector<bool> confirmed = guessed;
  body.rows = 0;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    executor.check_cancelled();
    Chunk& chunk = chunks[i];
    if (i > 0 && chunks[i - 1].reached != chunk.begin)
      parse_chunk(body, dialect, chunk, chunks[i - 1].reached);
    if (chunk.fault) report(*chunk.fault, body.text, dialect);
    for (std::size_t c = 0; c < confirmed.size(); ++c) confirmed[c] = confirmed[c] && !chunk.not_numeric[c];
    if (chunk.first_row != body.rows) {
      const auto close_gap = [&](auto& matrix) {
        std::copy(matrix[chunk.first_row], matrix[chunk.first_row + chunk.rows], matrix[body.rows]);
      };
      close_gap(body.numbers);
      close_gap(body.counts);
    }
    body.rows += chunk.rows;
  }
  dialect.numeric = confirmed;
  const bool counts_held = std::ranges::all_of(chunks, &Chunk::only_counts);
  dialect.only_counts &= counts_held;
  return confirmed == guessed && counts_held;
}

void fill_text_columns(std::vector<Column>& columns, Body& body, char decimal, Executor& executor) {
  constexpr std::size_t most_warnings = 5;
  std::vector<Column*> texts;
  for (Column& column : columns) {
    if (column.type == ColumnType::text) texts.push_back(&column);
  }
  auto warnings = executor.map_chunks(texts.size(), 1, [&](std::size_t t, std::size_t) {
    std::vector<TextRun> runs;
    for (Chunk& chunk : body.chunks) runs.push_back(std::move(chunk.texts[t]));
    return classify_text(*texts[t], std::move(runs), body.text.bytes, decimal);
  });
  std::erase(warnings, "");
  for (std::size_t i = 0; i < std::min(warnings.size(), most_warnings); ++i) executor.note(warnings[i]);
  if (warnings.size() > most_warnings) {
    executor.note(fmt::format("{} more column(s) have such faults.", warnings.size() - most_warnings));
  }
}

void name_columns(std::vector<Column>& columns, Executor& executor) {
  std::unordered_set<std::string> taken;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    std::string& name = columns[c].name;
    if (name.empty()) name = fmt::format("column_{}", c + 1);
    const std::string given = name;
    while (!taken.insert(name).second) name += fmt::format("_{}", c + 1);
    if (name != given)
      executor.note(fmt::format("A second column '{}' is now '{}'.", excerpt(given), excerpt(name)));
  }
}

}  // namespace

Table read_delimited(const Source& text, const ReadOptions& options, Executor& executor,
                     std::size_t chunk_bytes) {
  Dialect dialect = find_dialect(text, options, executor);
  const auto body = std::make_shared<Body>();
  body->text = text;
  body->chunks = cut_chunks(text.bytes, dialect, chunk_bytes, executor);
  if (!parse_body(*body, dialect, executor)) parse_body(*body, dialect, executor);
  if (body->rows == 0) {
    throw InputError(
        fmt::format("{}, line {}: there is a header but no rows; pass --header no if that line is data",
                    text.name, line_at(text.bytes, dialect.first_record)));
  }
  std::size_t empty_rows = 0;
  for (const Chunk& chunk : body->chunks) empty_rows += chunk.empty_rows;
  if (empty_rows > 0)
    executor.note(fmt::format("Skipped {} row(s) in which every cell is empty.", empty_rows));

  Table table;
  table.rows = body->rows;
  table.storage = body;
  table.first_line = line_at(text.bytes, text.bytes.find_first_not_of("\r\n", dialect.body));
  MatrixView numbers = dialect.only_counts ? body->counts.view() : body->numbers.view();
  numbers.rows = table.rows;
  for (std::size_t c = 0, n = 0; c < dialect.names.size(); ++c) {
    Column& column = table.columns.emplace_back();
    column.name = dialect.names[c];
    if (!dialect.numeric[c]) {
      column.type = ColumnType::text;
      continue;
    }
    column.numbers = column_of(numbers, n++);
    std::size_t gaps = 0;
    while (column.name.empty() && gaps < table.rows && std::isnan(value_at(column.numbers, gaps))) ++gaps;
    if (gaps == table.rows && dialect.names.size() > 1) table.columns.pop_back();
  }
  if (table.columns.size() == dialect.names.size() && numbers.columns == dialect.names.size())
    table.matrix = numbers;
  name_columns(table.columns, executor);
  fill_text_columns(table.columns, *body, dialect.decimal, executor);
  return table;
}

}  // namespace lanewise
