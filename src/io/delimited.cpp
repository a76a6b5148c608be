// Each chunk is parsed on the guess that a record starts after its first line end. A chunk for which that
// line end turns out to lie inside quotes after all is parsed again, alone. Rows go straight to their place
// in the table, for which the line ends give an upper bound.
#include "io/delimited.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/view.hpp"
#include "base/words.hpp"
#include "io/assemble.hpp"
#include "io/cells.hpp"
#include "io/chunk.hpp"
#include "io/classify.hpp"
#include "io/footer.hpp"
#include "io/match.hpp"
#include "io/plain_rows.hpp"
#include "io/records.hpp"

namespace lanewise {
namespace {

using Notes = std::vector<std::string>;

std::vector<Chunk> cut_chunks(std::string_view text, const Dialect& dialect, std::size_t chunk_bytes,
                              const Executor& executor) {
  std::vector<Chunk> chunks;
  // Each chunk has a few lists for each column, which must stay small beside its text.
  chunk_bytes *= ceil_div(dialect.names.size(), 4096);
  for (std::size_t begin = dialect.body; begin < dialect.end; begin = chunks.back().end) {
    Chunk& chunk = chunks.emplace_back();
    chunk.begin = begin;
    chunk.end = likely_record_end(text.substr(0, dialect.end), begin + chunk_bytes, dialect.delimiter);
  }
  executor.parallel_for(chunks.size(), 1, [&](std::size_t i, std::size_t) {
    Chunk& chunk = chunks[i];
    // A whole row has a byte for each column, so short lines cannot claim more memory than they are worth.
    chunk.most_rows = std::min(count_lines(text, chunk.begin, chunk.end),
                               (chunk.end - chunk.begin) / dialect.fewest_cells + 2);
  });
  for (std::size_t i = 1; i < chunks.size(); ++i)
    chunks[i].first_row = chunks[i - 1].first_row + chunks[i - 1].most_rows;
  return chunks;
}

[[noreturn]] void report(const Chunk::Fault& fault, const Source& text, const Dialect& dialect) {
  if (fault.scanning == CellScanner::Fault::long_cell) refuse_long_cell(text, fault.offset);
  const std::string place = fmt::format("{}, line {}", text.name, line_at(text.bytes, fault.offset));
  if (fault.scanning == CellScanner::Fault::open_quote) {
    throw InputError(place +
                     ": a quote opens and is never closed; close it, or check that the file is not cut off");
  }
  if (text.bytes.starts_with('>'))
    throw InputError(place + ": this looks like FASTA, and not a table; `lanewise align` reads that");
  if (text.name.ends_with(".graph") || text.name.ends_with(".metis"))
    throw InputError(place +
                     ": this looks like a graph, and not a table; `map --graph` and `graph` read that");
  const std::size_t width = dialect.names.size();
  const bool is_last = end_of_line(text.bytes, fault.offset) == text.bytes.size();
  throw InputError(fmt::format(
      "{}: {}, but line {} has {}; {}{}", place, counted(fault.cells, "cell"),
      line_at(text.bytes, dialect.first_record), width,
      fault.cells > width ? "put quotes around cells that hold the delimiter, or pass --delimiter"
      : is_last           ? "the file seems to be cut off there, so save it again or delete the line"
                          : "fill in the missing cells or delete the line",
      line_at(text.bytes, fault.offset) < 50 ? ". If the table starts further down, pass --skip" : ""));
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
    if (chunk.fault && chunk.fault->cells > dialect.names.size() &&
        chunk.fault->cells <= dialect.most_columns) {
      dialect.names.resize(dialect.most_columns);
      dialect.numeric.resize(dialect.most_columns, true);
      return false;
    }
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

/// Notes on many columns would bury the rest.
void note_remarks(const std::vector<std::vector<Remark>>& remarks, const std::vector<Column*>& columns,
                  std::string_view text, Notes& notes) {
  constexpr std::size_t most_noted = 8, most_named = 12;
  std::size_t count = 0;
  std::string others;
  for (std::size_t t = 0; t < columns.size(); ++t) {
    if (remarks[t].empty()) continue;
    if (++count <= most_noted) {
      for (const Remark& remark : remarks[t]) notes.push_back(remark.render(text));
    } else if (count <= most_noted + most_named) {
      others += fmt::format("{}'{}'", others.empty() ? "" : ", ", excerpt(columns[t]->name));
    }
  }
  if (count > most_noted) {
    notes.push_back(fmt::format("{} more column(s) have such cells: {}{}", count - most_noted, others,
                                count > most_noted + most_named ? ", ..." : "."));
  }
}

void fill_text_columns(std::vector<Column>& columns, Body& body, const Dialect& dialect,
                       const ReadOptions& options, const Executor& executor, Notes& notes) {
  std::vector<Column*> texts;
  for (Column& column : columns) {
    if (column.type == ColumnType::text) texts.push_back(&column);
  }
  // A row of words that is about to become a column is not a stray in each of the others.
  const bool keeps_words = options.transpose && 2 * texts.size() > columns.size() + 1;
  const DecimalMark decimal{dialect.decimal, options.decimal.has_value()};
  body.recovered.resize(texts.size());
  const auto remarks = executor.map_chunks(texts.size(), 1, [&](std::size_t t, std::size_t) {
    std::vector<TextRun> runs;
    runs.reserve(body.chunks.size());
    for (Chunk& chunk : body.chunks) runs.push_back(std::move(chunk.texts[t]));
    if (!keeps_words) return classify_cells(*texts[t], std::move(runs), decimal, body.recovered[t]);
    classify_text(*texts[t], std::move(runs));
    return std::vector<Remark>();
  });
  note_remarks(remarks, texts, body.text.bytes, notes);
}

bool is_nameless_and_empty(const Column& column, std::size_t rows) {
  if (!column.name.empty() || column.type != ColumnType::number) return false;
  std::size_t gaps = 0;
  while (gaps < rows && std::isnan(value_at(column.numbers, gaps))) ++gaps;
  return gaps == rows;
}

void name_columns(std::vector<Column>& columns, Notes& notes) {
  constexpr std::size_t most_noted = 5;
  const auto renamed = make_names_unique(columns);
  for (const auto& [given, name] : std::span(renamed).first(std::min(renamed.size(), most_noted)))
    notes.push_back(fmt::format("A second column '{}' is now '{}'.", excerpt(given), excerpt(name)));
  if (renamed.size() > most_noted)
    notes.push_back(fmt::format("{} more are renamed likewise.", renamed.size() - most_noted));
}

void note_oddities(const Body& body, const Dialect& dialect, Notes& notes) {
  const std::string_view text = body.text.bytes;
  for (const auto& [kind, before, after] : {
           std::tuple(&Oddities::empty_rows, "Skipped", "row(s) in which every cell is empty"),
           {&Oddities::headers, "Skipped", "line(s) that repeat the header"},
           {&Oddities::comments, "Skipped", "comment(s) among the rows"},
           {&Oddities::short_rows, "Took the last cells as missing in", "row(s) that end early"},
           {&Oddities::dashes, "Took", "dash(es) among numbers as missing, not as 0"},
           {&Oddities::quoted_rows, "Check for stray quotes in", "cell(s) whose lines look like rows"},
       }) {
    Occurrences all;
    for (const Chunk& chunk : body.chunks) all.add(chunk.oddities.*kind);
    if (all.count > 0)
      notes.push_back(
          fmt::format("{} {} {}, first on line {}.", before, all.count, after, line_at(text, all.first)));
  }
  if (dialect.names.size() == 1) {
    const std::string_view rows = trim_spaces(text.substr(dialect.body, dialect.end - dialect.body));
    if (const std::size_t empty = line_at(rows, rows.size()) - count_lines(rows, 0, rows.size());
        empty > 0 && !rows.empty())
      notes.push_back(
          fmt::format("Skipped {} empty line(s); write NA on those that are missing values.", empty));
  }
}

void note_footer(std::string_view text, const Dialect& dialect, Notes& notes) {
  const Footer& footer = dialect.footer;
  if (footer.totals == dialect.end) {
    notes.push_back(fmt::format("Skipped line {}, which sums up the rows above it{}.",
                                line_at(text, dialect.end),
                                footer.has_statistics ? ", and the statistics below it" : ""));
  } else if (footer.totals && !footer.totals_label.empty()) {
    notes.push_back(
        fmt::format("A closing row has '{}', but does not sum up the others. It counts as data; delete "
                    "line {} if it is none.",
                    excerpt(footer.totals_label), line_at(text, *footer.totals)));
  }
  if (footer.begin < text.size()) {
    const std::string_view line = text.substr(footer.begin, end_of_line(text, footer.begin) - footer.begin);
    notes.push_back(Remark{"Skipped the notes below the table, from ", line, "."}.render(text));
  }
}

std::shared_ptr<Body> parse_rows(const Source& text, Dialect& dialect, const Executor& executor,
                                 std::size_t chunk_bytes) {
  auto body = std::make_shared<Body>();
  body->text = text;
  body->chunks = cut_chunks(text.bytes, dialect, chunk_bytes, executor);
  while (!parse_body(*body, dialect, executor)) {
  }
  return body;
}

/// The rows in the dialect's range, with a column for each of its names.
Table read_rows(const Source& text, Dialect& dialect, const ReadOptions& options, const Executor& executor,
                std::size_t chunk_bytes) {
  const auto body = parse_rows(text, dialect, executor, chunk_bytes);
  if (body->rows == 0) {
    throw InputError(
        fmt::format("{}, line {}: there is a header but no rows; pass --header no if that line is data",
                    text.name, line_at(text.bytes, dialect.first_record)));
  }
  Table table;
  table.rows = body->rows;
  table.storage = body;
  table.first_line = line_at(text.bytes, text.bytes.find_first_not_of("\r\n", dialect.body));
  MatrixView numbers = dialect.only_counts ? body->counts.view() : body->numbers.view();
  numbers.rows = table.rows;
  if (numbers.columns == dialect.names.size()) table.matrix = numbers;
  table.columns.resize(dialect.names.size());
  for (std::size_t c = 0, n = 0; c < dialect.names.size(); ++c) {
    Column& column = table.columns[c];
    column.name = dialect.names[c].empty() && !dialect.numeric[c] ? unnamed_column(c) : dialect.names[c];
    column.type = dialect.numeric[c] ? ColumnType::number : ColumnType::text;
    if (dialect.numeric[c]) column.numbers = column_of(numbers, n++);
  }
  Notes& notes = table.report.notes;
  note_oddities(*body, dialect, notes);
  fill_text_columns(table.columns, *body, dialect, options, executor, notes);
  for (std::size_t c = 0; c < dialect.names.size(); ++c) table.columns[c].name = dialect.names[c];
  return table;
}

}  // namespace

Table read_cells_as_written(const Source& text, const ReadOptions& options, Executor& executor) {
  Notes unheard;
  const CutText cut = find_delimiter(text, options, executor, unheard);
  Dialect dialect = find_dialect(cut, options, unheard);
  dialect.numeric.assign(dialect.numeric.size(), false), dialect.only_counts = false;
  const auto body = parse_rows(cut.text, dialect, executor, 1 << 20);
  Table table;
  table.rows = body->rows, table.storage = body;
  table.columns.resize(std::ranges::count(dialect.numeric, false));
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    table.columns[c].name = dialect.names[c], table.columns[c].type = ColumnType::text;
    for (const Chunk& chunk : body->chunks) chunk.texts[c].append_cells(table.columns[c].cells);
  }
  name_columns(table.columns, unheard);
  return table;
}

Table read_delimited(const Source& text, const ReadOptions& options, Executor& executor,
                     std::size_t chunk_bytes) {
  Notes notes;
  const CutText cut = find_delimiter(text, options, executor, notes);
  Dialect dialect = find_dialect(cut, options, notes);
  Table table = read_rows(cut.text, dialect, options, executor, chunk_bytes);
  if (dialect.footer.totals && !holds_totals(cut.text.bytes, dialect, table.columns)) {
    dialect.end = dialect.footer.begin;
    table = {};
    table = read_rows(cut.text, dialect, options, executor, chunk_bytes);
  }
  std::ranges::move(std::exchange(table.report.notes, {}), std::back_inserter(notes));
  note_footer(cut.text.bytes, dialect, notes);

  const auto is_void = [&](const Column& column) { return is_nameless_and_empty(column, table.rows); };
  if (!std::ranges::all_of(table.columns, is_void) && std::erase_if(table.columns, is_void) > 0)
    table.matrix.reset();
  name_columns(table.columns, notes);
  for (std::string& note : notes) executor.note(std::move(note));
  return table;
}

}  // namespace lanewise
