#include "io/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/view.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"

namespace lanewise {
namespace {

constexpr std::size_t block_rows = 256;

/// `begin` and `end` count the cells that the column lists.
void add_numbers(const MatrixView& numbers, std::size_t begin, std::size_t end, std::size_t rows,
                 ColumnSummary& summary) {
  // Scaling by a power of two is exact, and keeps a sum of huge values finite.
  constexpr double shrink = 0x1p-32;
  std::array<double, block_rows> values;
  read_column(numbers, 0, begin, end, values.data());
  ColumnSummary next = summary;
  double sum = 0;
  for (std::size_t i = 0; i < end - begin; ++i) {
    if (!std::isfinite(values[i])) {
      ++(std::isnan(values[i]) ? next.missing : next.infinite);
      continue;
    }
    next.min = std::min(next.min, values[i]);
    next.max = std::max(next.max, values[i]);
    sum += values[i] * shrink;
  }
  next.mean += sum;
  const std::size_t finite = rows - next.missing - next.infinite;
  if (end == numbers.rows && finite > 0) {
    next.mean = std::clamp(next.mean / static_cast<double>(finite) / shrink, next.min, next.max);
  }
  summary = next;
}

std::vector<ColumnSummary> summarize_columns(const Table& table, const Executor& executor) {
  std::vector<ColumnSummary> summaries(table.columns.size());
  // Neighbouring columns share cache lines, so they take each block of rows together.
  executor.parallel_for(summaries.size(), 64, [&](std::size_t first, std::size_t last) {
    std::size_t longest = 0;
    for (std::size_t c = first; c < last; ++c) {
      const Column& column = table.columns[c];
      summaries[c].missing =
          std::ranges::count(column.codes, Column::missing_code) + std::ranges::count(column.cells, "");
      if (column.type != ColumnType::number) continue;
      if (column.numbers.rows < table.rows) summaries[c].min = summaries[c].max = 0;
      longest = std::max(longest, column.numbers.rows);
    }
    for (std::size_t begin = 0; begin < longest; begin += block_rows) {
      executor.check_cancelled();
      for (std::size_t c = first; c < last; ++c) {
        const MatrixView& numbers = table.columns[c].numbers;
        if (table.columns[c].type != ColumnType::number || begin >= numbers.rows) continue;
        add_numbers(numbers, begin, std::min(begin + block_rows, numbers.rows), table.rows, summaries[c]);
      }
    }
  });
  return summaries;
}

/// `parts` has all columns' summaries for each run of so many rows.
std::vector<ColumnSummary> join_summaries(std::span<const ColumnSummary> parts,
                                          std::span<const std::size_t> rows) {
  std::vector<ColumnSummary> summaries(parts.size() / rows.size());
  for (std::size_t c = 0; c < summaries.size(); ++c) {
    ColumnSummary& all = summaries[c];
    double finite = 0;
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const ColumnSummary& part = parts[r * summaries.size() + c];
      const auto more = static_cast<double>(rows[r] - part.missing - part.infinite);
      all.missing += part.missing, all.infinite += part.infinite;
      all.min = std::min(all.min, part.min), all.max = std::max(all.max, part.max);
      finite += more;
      if (more > 0) all.mean = std::lerp(all.mean, part.mean, more / finite);
    }
  }
  return summaries;
}

}  // namespace

std::size_t stored_bytes(const Column& column) {
  return stored_bytes(column.numbers) + std::span(column.codes).size_bytes() +
         std::span(column.cells).size_bytes();
}

std::vector<ColumnSummary> summarize(const Table& table, const Executor& executor) {
  for (const Column& column : table.columns) Trace::count_bytes(stored_bytes(column));
  return summarize_columns(table, executor);
}

std::vector<ColumnSummary> summarize(const Table& table, Ranks& ranks, const Executor& executor) {
  if (!table.matrix) return summarize(table, executor);
  Table array, others;
  const auto first_other = table.columns.begin() + static_cast<std::ptrdiff_t>(table.matrix->columns);
  array.columns.assign(table.columns.begin(), first_other);
  others.rows = table.rows, others.columns.assign(first_other, table.columns.end());
  // A tall array has too few columns to keep the threads busy, so its rows are cut too.
  const Share share = Share::of_all(table.rows, ranks);
  const std::size_t slice = std::max<std::size_t>(65'536, ceil_div(share.count, 256));
  std::vector<ColumnSummary> own;
  std::vector<std::size_t> own_rows;
  for (const auto& part : executor.map_chunks(share.count, slice, [&](std::size_t begin, std::size_t end) {
         Table rows = array;
         rows.rows = end - begin;
         for (Column& column : rows.columns)
           column.numbers = rows_of(column.numbers, share.first + begin, rows.rows);
         return summarize_columns(rows, executor);
       })) {
    own.insert(own.end(), part.begin(), part.end());
    own_rows.push_back(std::min(slice, share.count - slice * own_rows.size()));
  }
  Trace::count_bytes(stored_bytes(rows_of(*table.matrix, share.first, share.count)));
  std::vector<ColumnSummary> summaries = join_summaries(ranks.gather(own), ranks.gather(own_rows));
  std::ranges::copy(summarize(others, executor), std::back_inserter(summaries));
  return summaries;
}

void refuse_infinities(const Table& table, const Column& column) {
  std::size_t row = 0;
  while (!std::isinf(number_at(column, row))) ++row;
  throw InputError(
      fmt::format("{}: data row {} of column '{}' is infinite; correct or empty it, or --ignore the column",
                  table.source, row + 1, excerpt(column.name)));
}

std::string cell_text(const Column& column, std::size_t row) {
  if (column.type == ColumnType::category) {
    return column.codes[row] == Column::missing_code ? "" : column.levels[column.codes[row]];
  }
  if (column.type != ColumnType::number) return std::string(column.cells[row]);
  if (column.listed_rows) {
    const auto entry = std::ranges::lower_bound(*column.listed_rows, row);
    if (entry == column.listed_rows->end() || *entry != row) return "0";
    row = entry - column.listed_rows->begin();
  }
  return std::visit(
      [&](const auto* data) {
        const auto value = data[row * column.numbers.row_stride];
        return std::isnan(value) ? std::string() : fmt::format("{}", +value);
      },
      column.numbers.data);
}

}  // namespace lanewise
