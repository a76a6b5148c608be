// NIST's Matrix Market format: a banner, comments, the size, and then listed cells or all cells by column.
#include <fmt/core.h>

#include "base/indices.hpp"
#include "io/assemble.hpp"
#include "io/column.hpp"
#include "io/formats.hpp"
#include "io/lines.hpp"
#include "io/sparse.hpp"

namespace lanewise {
namespace {

struct MarketHeader {
  bool is_listed = true, has_values = true;
  /// The factor on a cell's mirror image, which the file leaves out; 0 if it has none.
  double mirror = 0;
  std::size_t rows = 0, columns = 0, entries = 0;
  std::string_view size_line, body;
};

void read_banner(const Source& text, std::string_view line, MarketHeader& header) {
  const std::string_view banner = line;
  take_field(line);
  const auto take_word = [&](std::initializer_list<std::string_view> words) {
    std::string word = lower_case(take_field(line));
    if (std::ranges::count(words, word) > 0) return word;
    refuse_line(text, banner,
                fmt::format("the banner has '{}', but must be like '%%MatrixMarket matrix coordinate real "
                            "general'; complex numbers cannot be used",
                            excerpt(word)));
  };
  take_word({"matrix"});
  header.is_listed = take_word({"coordinate", "array"}) == "coordinate";
  header.has_values = take_word({"real", "double", "integer", "unsigned-integer", "pattern"}) != "pattern";
  const std::string symmetry = take_word({"general", "symmetric", "skew-symmetric", "hermitian"});
  header.mirror = symmetry == "general" ? 0 : symmetry == "skew-symmetric" ? -1 : 1;
}

MarketHeader read_market_header(const Source& text, std::size_t most_columns) {
  MarketHeader header;
  header.body = text.bytes;
  std::string_view line = take_line(header.body);
  read_banner(text, line, header);
  while (trim_spaces(line).starts_with('%')) line = take_line(header.body);
  header.size_line = line;
  const auto require = [&](bool holds, std::string_view cause) {
    if (!holds) refuse_line(text, header.size_line, cause);
  };
  const auto take_size = [&] {
    const auto size = parse_whole<std::size_t>(take_field(line));
    require(size.has_value(), "this needs the numbers of rows, columns and, in a coordinate file, entries");
    return size.value_or(0);
  };
  header.rows = take_size();
  header.columns = take_size();
  require(header.rows > 0 && header.columns > 0, "the matrix is empty; it needs rows and columns");
  require(header.rows <= max_rows && header.columns <= most_columns,
          fmt::format("the limits are {} rows and {} columns", max_rows, most_columns));
  require(header.mirror == 0 || header.rows == header.columns, "a symmetric matrix must be square");
  header.entries = header.is_listed ? take_size()
                   : header.mirror == 0
                       ? header.rows * header.columns
                       : header.rows * (header.mirror > 0 ? header.rows + 1 : header.rows - 1) / 2;
  return header;
}

template <class T>
void require_all_entries(const Source& text, const MarketHeader& header, const std::vector<T>& parts) {
  std::size_t found = 0;
  for (const T& part : parts) found += part.size();
  if (found == header.entries) return;
  refuse_line(text, header.size_line,
              fmt::format("this promises {} entries, but the file has {}; {}", header.entries, found,
                          found < header.entries ? "it seems cut off, so copy or save it again"
                                                 : "correct the count"));
}

std::string read_listed_cell(std::string_view line, const MarketHeader& header,
                             std::vector<ListedCell>& cells) {
  if (line.starts_with('%')) return {};
  const auto row = parse_whole<std::size_t>(take_field(line)),
             column = parse_whole<std::size_t>(take_field(line));
  const auto value = header.has_values ? parse_signed(take_field(line)) : 1;
  if (!row || !column || !value || !take_field(line).empty())
    return fmt::format("an entry needs a row, a column and {}", header.has_values ? "a number" : "no more");
  if (*row - 1 >= header.rows || *column - 1 >= header.columns) {
    return fmt::format("row {}, column {} is outside the {} x {} matrix; both count from 1", *row, *column,
                       header.rows, header.columns);
  }
  cells.push_back({static_cast<std::uint32_t>(*row - 1), static_cast<std::uint32_t>(*column - 1), *value});
  return {};
}

std::vector<std::vector<ListedCell>> read_listed_cells(const Source& text, const MarketHeader& header,
                                                       const Executor& executor) {
  auto parts = read_lines<std::vector<ListedCell>>(text, header.body, executor, [&](auto line, auto& cells) {
    return read_listed_cell(line, header, cells);
  });
  require_all_entries(text, header, parts);
  for (std::vector<ListedCell>& cells : parts) {
    for (std::size_t i = 0, count = cells.size(); i < count && header.mirror != 0; ++i) {
      if (cells[i].row != cells[i].column)
        cells.push_back({cells[i].column, cells[i].row, header.mirror * cells[i].value});
    }
  }
  return parts;
}

Table read_all_cells(const Source& text, const MarketHeader& header, const Executor& executor) {
  const auto parts =
      read_lines<std::vector<double>>(text, header.body, executor, [](auto line, auto& values) {
        if (line.starts_with('%')) return std::string();
        for (std::string_view field; !(field = take_field(line)).empty();) {
          const auto value = parse_signed(field);
          if (!value) return fmt::format("'{}' is not a number; correct it", excerpt(field));
          values.push_back(*value);
        }
        return std::string();
      });
  require_all_entries(text, header, parts);
  Table table;
  Matrix<double>& matrix = hold_value(table, Matrix<double>(header.rows, header.columns, 0.0));
  const auto top_of = [&](std::size_t column) {
    return header.mirror == 0 ? 0 : column + (header.mirror < 0 ? 1 : 0);
  };
  std::size_t column = 0, row = top_of(0);
  for (const std::vector<double>& values : parts) {
    for (const double value : values) {
      if (header.mirror != 0) matrix[column][row] = header.mirror * value;
      matrix[row][column] = value;
      if (++row == header.rows) row = top_of(++column);
    }
  }
  start_with_matrix(table, matrix.view());
  return table;
}

}  // namespace

bool is_matrix_market(std::string_view text) {
  text = text.substr(0, 100);
  std::string_view line = take_line(text);
  const std::string word = lower_case(take_field(line));
  // The Network Repository's files have one percent sign.
  return word.starts_with("%%matrixmarket") || word == "%matrixmarket";
}

Table read_matrix_market(const Source& text, const Executor& executor) {
  const MarketHeader header = read_market_header(text, max_columns);
  if (!header.is_listed) return read_all_cells(text, header, executor);
  return sparse_table(header.rows, header.columns, read_listed_cells(text, header, executor));
}

MarketCells read_market_cells(const Source& text, const Executor& executor) {
  const MarketHeader header = read_market_header(text, max_rows);
  MarketCells matrix{header.rows, header.columns, {}};
  if (header.is_listed) {
    for (auto& part : read_listed_cells(text, header, executor))
      matrix.cells.insert(matrix.cells.end(), part.begin(), part.end());
    return matrix;
  }
  const Table table = read_all_cells(text, header, executor);
  for (std::uint32_t column = 0; column < header.columns; ++column) {
    for_each_nonzero(table.columns[column], [&](std::size_t row, double value) {
      matrix.cells.push_back({static_cast<std::uint32_t>(row), column, value});
    });
  }
  return matrix;
}

}  // namespace lanewise
