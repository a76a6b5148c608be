#include "io/transpose.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/assemble.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/column_names.hpp"
#include "io/delimited.hpp"
#include "io/match.hpp"
#include "io/sparse.hpp"
#include "io/summary.hpp"

namespace lanewise {
namespace {

using ColumnList = std::vector<const Column*>;

bool holds_numbers(const Column& column) {
  return column.type == ColumnType::number && !column.is_annotation;
}

const Column* find_row_names(const Table& table, bool has_header, bool is_mixed) {
  const Column& first = table.columns[0];
  const bool is_named_as_such = has_header && (is_unnamed(first.name) || is_named_like_id(first.name));
  if (!first.listed_rows && is_named_as_such) return &first;
  const auto found = std::ranges::find_if_not(table.columns, holds_numbers);
  if (found == table.columns.end() || (is_mixed && found != table.columns.begin())) return nullptr;
  return found->type != ColumnType::number ? &*found : nullptr;
}

/// One stray word must not cost a whole row of the result.
void refuse_spoilt_numbers(const Table& table, const Column& column) {
  std::size_t numbers = 0, first_word = table.rows;
  for (std::size_t row = table.rows; row-- > 0;) {
    const std::string cell = cell_text(column, row);
    if (parse_number(cell, '.') || parse_number(cell, ',')) {
      ++numbers;
    } else if (!cell.empty()) {
      first_word = row;
    }
  }
  if (column.is_annotation || 2 * numbers <= table.rows || first_word == table.rows) return;
  throw InputError(fmt::format("{}: data row {} of column '{}' has '{}' among numbers; correct or empty it",
                               table.source, first_word + 1, excerpt(column.name),
                               excerpt(cell_text(column, first_word))));
}

template <class T>
Table turn_dense(const ColumnList& columns, std::size_t rows, const Executor& executor) {
  Table turned;
  Matrix<T>& matrix = hold_value(turned, Matrix<T>(columns.size(), rows));
  // Neighbouring columns share cache lines, so they take each block of rows together.
  constexpr std::size_t block = 256;
  executor.parallel_for(columns.size(), 64, [&](std::size_t first, std::size_t last) {
    std::array<double, block> values;
    for (std::size_t begin = 0; begin < rows; begin += block) {
      const std::size_t end = std::min(begin + block, rows);
      for (std::size_t c = first; c < last; ++c) {
        read_numbers(*columns[c], begin, end, values.data());
        std::copy_n(values.begin(), end - begin, matrix[c] + begin);
      }
    }
  });
  start_with_matrix(turned, matrix.view());
  return turned;
}

Table turn_numbers(const ColumnList& columns, std::size_t rows, const Executor& executor) {
  if (columns[0]->listed_rows) {
    Table turned;
    turned.rows = columns.size();
    turned.columns = sparse_columns(hold_value(turned, sparse_rows(columns, rows)).view());
    return turned;
  }
  const bool fit_float = std::ranges::all_of(columns, [](const Column* column) {
    return std::holds_alternative<const float*>(column->numbers.data) ||
           std::holds_alternative<const std::uint8_t*>(column->numbers.data);
  });
  return (fit_float ? turn_dense<float> : turn_dense<double>)(columns, rows, executor);
}

/// Where rows of words lie among rows of numbers, no column has a type yet, so the cells are read again.
Table turn_cells(const Table& table, const ColumnList& columns, const Column* names, Executor& executor) {
  const auto text = std::make_shared<std::string>();
  const auto add_line = [&](const auto& cell_at) {
    for (std::size_t row = 0; row < table.rows; ++row) {
      *text += '"';
      for (const char c : cell_at(row)) text->append(c == '"' ? 2 : 1, c);
      *text += row + 1 < table.rows ? "\"\t" : "\"\n";
    }
  };
  add_line([&](std::size_t row) { return names != nullptr ? cell_text(*names, row) : unnamed_column(row); });
  for (const Column* column : columns) add_line([&](std::size_t row) { return cell_text(*column, row); });
  ReadOptions options;
  options.delimiter = '\t';
  options.header = true;
  Table turned = read_delimited({table.source + ", transposed", *text, text}, options, executor);
  if (turned.rows == columns.size()) return turned;
  throw InputError(fmt::format("{}: some columns are empty, or hold no data; delete them before --transpose",
                               table.source));
}

}  // namespace

Table transposed(const Table& table, const std::string& names_column, Executor& executor) {
  if (table.rows > max_columns) {
    throw InputError(fmt::format("{}: --transpose would make {} columns; the limit is {}", table.source,
                                 table.rows, max_columns));
  }
  const bool has_header = std::ranges::any_of(table.columns,
                                              [](const Column& column) {
                                                return holds_numbers(column) && !is_unnamed(column.name);
                                              }) ||
                          table.first_line > 1;
  const auto words = std::ranges::count_if(
      table.columns, [](const Column& c) { return !holds_numbers(c) && !c.is_annotation; });
  const bool is_mixed = words > 1 && words > std::ranges::count_if(table.columns, holds_numbers);
  const Column* names = find_row_names(table, has_header, is_mixed);
  ColumnList columns;
  std::vector<std::size_t> left_out;
  for (const Column& column : table.columns) {
    if (&column == names) continue;
    is_mixed || holds_numbers(column) ? columns.push_back(&column)
                                      : left_out.push_back(&column - table.columns.data());
  }
  for (const std::size_t c : left_out) refuse_spoilt_numbers(table, table.columns[c]);
  if (columns.empty())
    throw InputError(fmt::format("{}: --transpose finds no column of numbers", table.source));
  if (!left_out.empty())
    executor.note(
        fmt::format("--transpose left out what only describes the rows: {}.", list_columns(table, left_out)));

  Table turned =
      is_mixed ? turn_cells(table, columns, names, executor) : turn_numbers(columns, table.rows, executor);
  turned.source = table.source;
  turned.first_line = 0;
  for (std::size_t row = 0; row < table.rows && names != nullptr && !is_mixed; ++row)
    turned.columns[row].name = cell_text(*names, row);
  if (std::ranges::any_of(columns, [](const Column* column) { return !is_unnamed(column->name); })) {
    std::vector<std::string>& held = hold_value(turned, std::vector<std::string>());
    for (const Column* column : columns) held.push_back(column->name);
    turned.columns.push_back(text_column(names_column, {held.begin(), held.end()}));
    turned.columns.back().is_annotation = true;
  }
  if (const std::size_t twins = make_names_unique(turned.columns).size(); twins > 0)
    executor.note(fmt::format("{} name(s) occur twice; the later column has its number added.", twins));
  return turned;
}

}  // namespace lanewise
